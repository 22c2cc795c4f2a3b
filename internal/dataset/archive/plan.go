package archive

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"match2/internal/dataset/table"
)

// sampleRows is how many rows decide what a table's columns hold.
const sampleRows = 1000

// noColumn stands for a column that the file lacks, or that is not used.
const noColumn = -1

// plan is what the header and the first rows say of a table.
type plan struct {
	*table.Heading
	chosen Columns

	id         int  // idColumn, or formerIDColumn.
	status     bool // The answer's column holds no answers.
	articles   bool // The body is the answer.
	listed     bool // Rows have lists of posts.
	replyCells int  // The column with a cell for each reply, or noColumn.
	mayBePosts bool // Rows may be the posts of threads. The whole file decides.
	guesses    []string
}

var errPairs = errors.New("this is a list of likely duplicates, as match2 dedupe writes it, and not an archive")

func newPlan(heading *table.Heading, chosen Columns, sample []table.Row) (*plan, error) {
	p := &plan{Heading: heading, chosen: chosen, id: idColumn, replyCells: noColumn}
	if p.Has(pairColumn) && p.Has(duplicatesColumn) && !p.Has(answerColumn) && chosen.Question == "" {
		return nil, errPairs
	}
	some := func(test func(table.Row) bool) bool { return slices.ContainsFunc(sample, test) }
	if p.status = chosen.Answer == "" && p.holdsStatuses(sample); p.status {
		p.guess("%q holds a few repeated words, which are no answers; --answer-column %[1]q takes them all the same", p.Name(answerColumn))
	}
	p.listed = some(func(row table.Row) bool { return row.Items != nil })
	if !p.listed && !isOff(chosen.Answer) {
		p.chooseReplyCells(sample)
	}
	p.mayBePosts = !p.listed && p.replyCells == noColumn && p.looksLikePosts(sample)
	p.articles = p.Has(articleColumn) && (p.Has(bodyColumn) || p.Has(openingColumn)) && chosen.Body == "" && chosen.Answer == "" &&
		!p.hasAnswers() && !p.listed && p.replyCells == noColumn
	if p.articles {
		p.guess("these look like help articles, so each text is its title's answer; --answer-column none keeps it as the body")
	}
	// Such as the numbers of issues from several repositories.
	if chosen.ID == "" && p.Name(idColumn) != p.Name(formerIDColumn) && repeats(sample, idColumn) {
		p.id = formerIDColumn
	}
	return p, nil
}

func (p *plan) guess(format string, args ...any) {
	p.guesses = append(p.guesses, fmt.Sprintf(format, args...))
}

func (p *plan) hasAnswers() bool { return p.Has(answerColumn) && !p.status }

// isResolution knows the name that trackers give to a status, and help desks to an answer.
func (p *plan) isResolution() bool {
	return p.chosen.Answer == "" && letters(p.Name(answerColumn)) == "resolution"
}

func (p *plan) holdsStatuses(sample []table.Row) bool {
	const mostWords, mostKinds = 4, 30
	values, labels, known, kinds := 0, 0, 0, map[string]bool{}
	for _, row := range sample {
		text := UnlessPlaceholder(row.Text(answerColumn))
		if text == "" {
			continue
		}
		values, kinds[text] = values+1, true
		if len(text) <= 40 && len(strings.Fields(text)) <= mostWords && !strings.ContainsAny(text, ".!?。") {
			labels++
		}
		if isStatus(text) {
			known++
		}
	}
	repeated := values >= 6 && len(kinds) > 1 && len(kinds) <= min(values/2, mostKinds)
	return values > 0 && 20*labels >= 19*values && (repeated || 2*known > values || p.isResolution() && (known > 0 || len(kinds) < values))
}

func isStatus(text string) bool { return len(text) <= 40 && (statuses[letters(text)] || text == "---") }

// chooseReplyCells takes a lone "Comment" column only if it is signed: it may be an editor's remark.
func (p *plan) chooseReplyCells(sample []table.Row) {
	column := repliesColumn
	if p.chosen.Answer != "" && !p.Among(answerColumn, repliesColumn) {
		column = answerColumn
	}
	isSigned, several, filled := false, false, false
	for _, row := range sample {
		isSigned = isSigned || signed.MatchString(row.Text(column))
		filled = filled || row.Text(column) != ""
		several = several || len(row.Cells(column)) > len(p.Names(column))
	}
	names := p.Names(column)
	isNumbered := len(names) > 1 && strings.ContainsAny(names[1], "0123456789")
	isRepeated := len(names) > 1 && names[0] == names[1]
	switch {
	case isSigned, isRepeated && !filled, (isNumbered || isRepeated) && (p.Has(replyAuthorsColumn) || p.Among(answerColumn, column)):
		p.replyCells = column
	case (isNumbered || several) && !p.hasAnswers():
		p.replyCells = column
		p.guess("%q does not tell who replied, so the first reply is taken for the answer", names[0])
	}
}

// looksLikePosts goes by the header where it can: a thread's second row may lie far down.
func (p *plan) looksLikePosts(sample []table.Row) bool {
	if p.chosen.Thread != "" {
		return p.Has(threadColumn)
	}
	tellsPosts := p.Has(postAuthor) || p.Has(postRole) || p.Has(postPosition) || p.Has(postMarked) || p.Has(postPublic)
	switch {
	case p.postTextColumn() == noColumn:
		return false
	case p.hasAnswers() || p.isUntitled():
		return tellsPosts && (p.Has(threadColumn) || p.Has(parentColumn) || repeats(sample, idColumn))
	}
	return p.Has(parentColumn) || p.Has(threadColumn) && !p.Among(idColumn, threadColumn) ||
		(tellsPosts || p.Has(repliesColumn)) && (p.Has(threadColumn) || repeats(sample, idColumn))
}

// postTextColumn is where a row that is a post has its text.
func (p *plan) postTextColumn() int {
	switch {
	case p.hasAnswers():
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

func repeats(sample []table.Row, column int) bool {
	seen := map[string]bool{}
	for _, row := range sample {
		id := strings.Join(row.List(column), idSeparator)
		if seen[id] {
			return true
		}
		seen[id] = UnlessPlaceholder(id) != ""
	}
	return false
}

// uses lists what is read from a table whose rows are questions.
func (p *plan) uses() []table.Use {
	uses := []table.Use{{As: "question", Column: questionColumn}}
	add := func(as string, column int, used bool) {
		if used {
			uses = append(uses, table.Use{As: as, Column: column})
		}
	}
	if p.id == idColumn {
		uses = slices.Insert(uses, 0, table.Use{As: "id", Column: idColumn})
	}
	body := "body"
	if p.articles {
		body = "answer"
	}
	add(body, bodyColumn, true)
	add(body, openingColumn, !p.Has(bodyColumn) && !isOff(p.chosen.Body))
	add("answer", answerColumn, !p.status && (p.replyCells == noColumn || !p.Among(answerColumn, p.replyCells)))
	add("replies", postsColumn, p.listed)
	add("replies", p.replyCells, p.replyCells != noColumn)
	add("duplicates", duplicatesColumn, true)
	add("wordings", wordingsColumn, true)
	return uses
}
