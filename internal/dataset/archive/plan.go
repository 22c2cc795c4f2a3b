package archive

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"match2/internal/dataset/table"
)

// noColumn stands for a column that the file lacks, or that is not used.
const noColumn = -1

// plan says how a table's rows make questions.
type plan struct {
	*table.Heading
	chosen Columns
	html   HTMLMode
	export export                         // The zero value, if the file is no known one.
	markup map[string]func(string) string // By the names that have come so far.

	id         int  // idColumn, or formerIDColumn.
	hasAnswers bool // There is a column of them, and not of flags under a name such as "Accepted answer".
	listed     bool // Rows have lists of posts.
	articles   bool // The body is the answer.
	replyCells int  // The column with a cell for each reply, or noColumn.
	dayOrders  []string
}

var errPairs = errors.New("this is a list of likely duplicates, as match2 dedupe writes it, and not an archive")

func newPlan(heading *table.Heading, options Options, sample []table.Row) (*plan, error) {
	chosen := options.Columns
	p := &plan{Heading: heading, chosen: chosen, html: options.HTML, markup: map[string]func(string) string{}}
	if p.Has(pairColumn) && p.Has(duplicatesColumn) && !p.Has(answerColumn) && chosen.Question == "" {
		return nil, errPairs
	}
	if p.Format() >= 0 {
		p.export = known().Exports[p.Format()]
	}
	var times []string
	for _, row := range sample {
		column, _, items := listOf(row)
		for _, post := range append(items, row) {
			times = append(times, post.List(postTime)...)
		}
		answer := row.Text(answerColumn)
		p.listed = p.listed || items != nil || column == replyListColumn
		p.hasAnswers = p.hasAnswers || answer != "" && !isYes(answer) && !isNo(answer)
	}
	p.hasAnswers = p.hasAnswers || p.Has(answerColumn) && (chosen.Answer != "" || !p.Among(answerColumn, postMarked) ||
		!p.Has(postText) && !p.Has(threadColumn))
	if p.dayOrders = dayOrders(times); len(p.dayOrders) == 0 {
		p.dayOrders = []string{monthFirst, dayFirst}
	}
	p.replyCells = p.findReplyCells(sample)
	p.articles = p.Has(articleColumn) && chosen.Body == "" && chosen.Answer == "" && !p.hasAnswers && !p.listed &&
		p.replyCells == noColumn
	// Such as the numbers of issues from several repositories.
	if chosen.ID == "" && p.Name(idColumn) != p.Name(formerIDColumn) && repeats(sample) {
		p.id = formerIDColumn
	}
	return p, nil
}

// findReplyCells takes a lone "Comment" column only if it is signed: it may be an editor's remark.
func (p *plan) findReplyCells(sample []table.Row) int {
	column := repliesColumn
	if p.chosen.Answer != "" && !p.Among(answerColumn, repliesColumn) {
		column = answerColumn
	}
	names := p.Names(column)
	if p.listed || names == nil || isOff(p.chosen.Answer) {
		return noColumn
	}
	isAnswer, repeated := p.Among(answerColumn, column), len(names) > 1 && names[0] == names[1]
	several := repeated || len(names) > 1 && digits.MatchString(names[1])
	isSigned, filled := false, false
	for _, row := range sample {
		isSigned, filled = isSigned || signed.MatchString(row.Text(column)), filled || row.Text(column) != ""
		several = several || len(row.Names(column)) > len(names) // A JSON list of texts.
	}
	switch {
	case isSigned && (several || !isAnswer || p.chosen.Answer != ""), repeated && !filled:
		return column
	case several && (isAnswer || p.Has(replyAuthorsColumn) || !repeated && (!p.hasAnswers || p.isResolution())):
		return column
	}
	return noColumn
}

// isResolution knows the name that trackers give to a status, and help desks to an answer.
func (p *plan) isResolution() bool {
	return p.chosen.Answer == "" && table.Letters(p.Name(answerColumn)) == "resolution"
}

// isStatus knows a tracker's resolution: a usual one, or a few words with capitals, such as "Known Error".
func isStatus(text string) bool {
	all := strings.Fields(text)
	isLower := func(word string) bool { return !unicode.IsUpper([]rune(word)[0]) }
	return text == "---" || isWord("statuses", text) ||
		len(all) <= 3 && !slices.ContainsFunc(all, isLower) && !strings.ContainsAny(text, ".!?")
}

// mayBePosts goes by the header where it can: a thread's second row may lie far down.
func (p *plan) mayBePosts(sample []table.Row) bool {
	switch {
	case p.listed || p.replyCells != noColumn:
		return false
	case p.chosen.Thread != "":
		return p.Has(threadColumn)
	case p.export.Posts == "rows":
		return true
	case p.textColumn() == answerColumn:
		return p.Has(threadColumn) || p.Has(parentColumn) && p.tellsPosts() || repeats(sample)
	case p.textColumn() == noColumn:
		return false
	case p.isUntitled():
		return p.tellsPosts() && (p.Has(threadColumn) || p.Has(parentColumn) || repeats(sample))
	}
	return p.Has(parentColumn) || p.Has(threadColumn) && !p.Among(idColumn, threadColumn) ||
		(p.tellsPosts() || p.Has(repliesColumn)) &&
			(p.Has(threadColumn) || repeats(sample) || p.Has(repliesColumn) && p.hasAuthors())
}

func (p *plan) hasAuthors() bool {
	return slices.ContainsFunc([]int{chosenAuthorColumn, postCommenter, postAuthor, postOwner, postRole}, p.Has)
}

func (p *plan) tellsPosts() bool { return p.hasAuthors() || p.Has(postPosition) || p.Has(postMarked) }

// textColumn is where a row that is a post has its text.
func (p *plan) textColumn() int {
	switch {
	case p.hasAnswers && (!p.isResolution() || !p.Has(repliesColumn)):
		return answerColumn
	case p.Has(postText):
		return postText
	case p.Has(bodyColumn):
		return bodyColumn
	}
	return noColumn
}

// isUntitled knows a chat, whose rows have only their text.
func (p *plan) isUntitled() bool { return !p.Has(questionColumn) || p.Among(questionColumn, postText) }

// repeats says whether two rows have the same id.
func repeats(sample []table.Row) bool {
	seen := map[string]bool{}
	for _, row := range sample {
		id := strings.Join(row.List(idColumn), idSeparator)
		if seen[id] {
			return true
		}
		seen[id] = UnlessPlaceholder(id) != ""
	}
	return false
}

// uses lists what is read from a table whose rows are questions.
func (p *plan) uses() []table.Use {
	body := table.Use{As: "body", Column: bodyColumn}
	if !p.Has(bodyColumn) && !isOff(p.chosen.Body) {
		body.Column = openingColumn
	}
	if p.articles {
		body.As = "answer (these are help articles; --answer-column none makes it the body)"
	}
	uses := []table.Use{{As: "id", Column: p.id}, {As: "question", Column: questionColumn}, body}
	if p.hasAnswers {
		uses = append(uses, table.Use{As: "answer", Column: answerColumn})
	}
	for _, column := range []int{answerListColumn, replyListColumn, postListColumn, p.replyCells} {
		if column != noColumn {
			uses = append(uses, table.Use{As: "replies", Column: column})
		}
	}
	return uses
}
