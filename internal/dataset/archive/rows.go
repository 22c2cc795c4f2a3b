package archive

import (
	"cmp"
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"match2/internal/dataset/table"
)

// readQuestions reads rows that are each a question.
func (t *tableReading) readQuestions(rows iter.Seq2[table.Row, error]) error {
	t.describe(t.idKey, "question", "body", "opening", "answer", "answers", "comments", "posts", t.replyCells)
	if t.areArticles() {
		t.note("these are help articles, so their text is the answer; --answer-column none makes it the body")
	}
	if t.idKey != "id" {
		t.note("%q repeats, so it does not give the ids; --id-column can name several columns", t.Name("id"))
	}
	return t.each(rows, t.readQuestion)
}

func (t *tableReading) areArticles() bool {
	return t.Has("article") && t.chosen.Body+t.chosen.Answer+t.replyCells == "" && !t.hasAnswers && !t.listed
}

func (t *tableReading) readQuestion(row table.Row) error {
	if t.isNoQuestion(row) {
		return nil
	}
	q := Question{Title: t.text(row.Field("question", "subject")), Body: t.bodyOf(row)}
	q.Unended, q.Lacks.Body = row.Unended, !t.Has("body", "opening")
	lists := slices.Concat(row.Names("answers"), row.Names("comments"), row.Names("posts"))
	isInList := func(field table.Field) bool {
		return slices.ContainsFunc(lists, func(list string) bool {
			return strings.HasPrefix(field.Name, strings.TrimSuffix(list, table.ListMark)+".")
		})
	}
	switch answer := row.Field("answer"); {
	case t.areArticles():
		q.Body, q.Answer = "", q.Body
	case isInList(answer), t.Among("answer", t.replyCells): // It is one of the posts, which have their own marks.
	case t.isResolution() && isStatus(answer.Text):
		q.Lacks.Answer = true
		t.tally[statuses] += count(answer.Text != "")
	default:
		if t.hasAnswers || !t.Has("answer") {
			q.Answer = UnlessPlaceholder(t.text(answer))
		}
		q.Lacks.Answer = !t.hasAnswers && q.Answer == ""
	}

	key, list, items := listOf(row)
	marks := slices.DeleteFunc(marksOf(row, row.Field("opening")), isInList)
	if t.replyCells != "" {
		items, marks = t.cellsAsItems(row, marks)
	}
	marking, err := t.marks.read(row, marks, false)
	q.Visibility = max(marking.record, marking.row, marking.post)
	if err == nil && (list != "" || t.replyCells != "") {
		err = t.readReplies(&q, row, discussion{opens: key == "posts", answers: key == "answers"}, list, items)
	}
	if err != nil {
		return atLine(row, err)
	}
	if marking.answer != Public && q.Answer != "" {
		q.Thread = &Thread{Whole: marking.answer == Private}
		if marking.answer == Private {
			q.Thread.Private = []uint64{postDigest(q.Answer)}
		}
		q.Answer = ""
		t.hiddenPosts++
	}
	var id []string
	for _, field := range row.Fields(t.idKey) {
		if id == nil || t.idKey == "id" {
			id = append(id, field.Text)
		}
	}
	return t.finish(q, row, id)
}

// readReplies reads the posts that a row holds, in a list or in cells.
func (t *tableReading) readReplies(q *Question, row table.Row, d discussion, list string, items []table.Row) error {
	for _, item := range items {
		text := textOf(item)
		text.Name = cmp.Or(t.Name(t.replyCells), text.Name) // The name says what the markup is.
		p, marking, err := t.postOf(item, text, strings.TrimSuffix(list, table.ListMark))
		if err != nil {
			return err
		}
		p.visibility = max(p.visibility, marking.record)
		d.posts = append(d.posts, p)
	}
	// Answers need no order, and where the times of cells cannot be read, the columns give it.
	if _, err := t.sortPosts(d.posts); err != nil && !d.answers && t.replyCells == "" {
		return err
	}
	if d.inOrder, d.askers = true, row.List("asker"); d.askers == nil {
		d.askers = t.authorsOf(row, "poster", "owner")
	}
	written := q.Answer
	t.settle(q, d, row)
	q.Thread.Whole = d.answers || t.replyCells != ""
	// A column of answers marks the answer, and what the user chose is final.
	// Beside lists of answers, a comment is none.
	isAside := t.Has("answers") && t.hasAnswers || t.chosen.Answer != "" && t.replyCells == ""
	if written != "" || isAside && !d.answers {
		q.Answer, q.Thread.Whole = written, true
	}
	// A list that would start with the question itself is empty only if the export left it out.
	q.Lacks.Answer = d.opens && items == nil && !t.hasAnswers
	return nil
}

func (t *tableReading) bodyOf(row table.Row) string {
	if t.chosen.Body != "" {
		return UnlessPlaceholder(t.text(row.Field("body")))
	}
	return UnlessPlaceholder(t.text(row.Field("body", "opening")))
}

// isStatus knows a tracker's resolution: a usual one, or a few words with capitals, such as "Known Error".
func isStatus(text string) bool {
	all := strings.Fields(text)
	isLower := func(word string) bool { return !unicode.IsUpper([]rune(word)[0]) }
	return text == "---" || isWord("statuses", text) ||
		len(all) <= 3 && !slices.ContainsFunc(all, isLower) && !strings.ContainsAny(text, ".!?")
}

var (
	replyPrefix = regexp.MustCompile(`(?i)^((re|aw|sv|fwd?)\s*:\s*)+`)
	totalLabel  = regexp.MustCompile(`(?i)^(grand |sub-?)?(totals?|sum):?$`)
)

func withoutReplyPrefix(title string) string { return title[len(replyPrefix.FindString(title)):] }

func isNoSubject(title string) bool {
	return !strings.ContainsFunc(title, isAlphanumeric) || isWord("noSubjects", title) ||
		isWord("noSubjects", withoutReplyPrefix(title))
}

// titleFrom takes a short text whole, and the start of a long one, which stays the body.
func titleFrom(text string) (title, body string) {
	const most = 300
	chars := []rune(text)
	if len(chars) <= most {
		return text, ""
	}
	start := string(chars[:most])
	if end := strings.LastIndexAny(start, " \n"); end > len(start)/2 {
		start = start[:end]
	}
	return strings.TrimSpace(start), text
}

// isNoQuestion knows a pull request, and the row that a spreadsheet adds under a table: a label, and
// otherwise no words.
func (t *tableReading) isNoQuestion(row table.Row) bool {
	id, title, mark := row.Text("id"), row.Text("question"), row.Text("pullRequest")
	isTotal := !t.listed && !strings.ContainsFunc(row.Text("body")+row.Text("answer"), unicode.IsLetter) &&
		(totalLabel.MatchString(id) && !strings.ContainsFunc(title, unicode.IsLetter) ||
			totalLabel.MatchString(title) && !strings.ContainsFunc(id, unicode.IsLetter))
	isNone := isTotal || isYes(mark) || strings.Contains(mark, "://")
	t.tally[notQuestions] += count(isNone)
	return isNone
}

// wordingsOf reads a JSON list, a cell for each wording, or one cell with all of them.
func (t *tableReading) wordingsOf(q Question, row table.Row) (wordings []string) {
	// Fewer wordings are scored, but all count in the keyword search.
	const most, mostBytes = 200, 16 << 10
	items := row.List("wordings")
	if len(row.Names("wordings")) == 1 && items != nil && !row.Among("question", "wordings") {
		items = splitWordings(items[0])
	}
	for _, item := range slices.Concat(items, q.Wordings) {
		switch wording := UnlessPlaceholder(t.text(table.Field{Text: item})); {
		case wording == "" || wording == q.Title || slices.Contains(wordings, wording):
		case len(wordings) == most || len(wording) > mostBytes:
			t.note("question %s: only %d wordings of up to %d KB are read", q.ID, most, mostBytes>>10)
			return wordings
		default:
			wordings = append(wordings, wording)
		}
	}
	return wordings
}

// splitWordings reads a list as JSON or Python writes it. Otherwise it takes the strongest separator that the cell has,
// as a question may hold the weaker ones. A comma is none.
func splitWordings(cell string) (listed []string) {
	isList := cell == "[]" || strings.HasPrefix(cell, `["`) || strings.HasPrefix(cell, "['")
	if isList && yaml.Unmarshal([]byte(cell), &listed) == nil {
		return listed
	}
	for _, separator := range []string{"\n", "\r", "|"} {
		if strings.Contains(cell, separator) {
			return strings.Split(cell, separator)
		}
	}
	return strings.Split(cell, ";")
}
