package archive

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"match2/internal/dataset/table"
)

type rowSequence = iter.Seq2[table.Row, error]

// tableReading turns a table's rows into questions.
type tableReading struct {
	*reading
	*plan
	cleaner        htmlCleaner
	ids, formerIDs *idReader
	answered       bool
	lostPosts      bool // A row that was skipped may have been any thread's answer.
	// Counts for the notes at the end.
	notQuestions, untitled int
}

func (r *reading) table(content io.Reader, path string) error {
	options := table.Options{
		Columns: r.options.Columns.wanted(r.options.Keep), Encoding: r.options.Encoding,
		Delimiter: r.options.Delimiter, Sheet: r.options.Sheet,
	}
	var heading *table.Heading
	noting := options
	noting.OnNote, noting.OnHeading = r.note, func(found *table.Heading) { heading = found }
	sample, rows, stop := withSample(table.Read(content, noting))
	defer stop()
	if heading == nil {
		for _, err := range rows {
			return err
		}
		return nil
	}

	t := &tableReading{reading: r, ids: newIDReader(r.note), formerIDs: newIDReader(func(string) {})}
	var err error
	if t.plan, err = newPlan(heading, r.options.Columns, sample); err != nil {
		return err
	}
	t.cleaner = newHTMLCleaner(r.options.HTML, sample)
	r.settleKept(func(kept int) (cells [][]string) {
		for _, row := range sample {
			cells = append(cells, row.Cells(firstKeptColumn+kept))
		}
		return cells
	})
	if t.mayBePosts {
		err = t.readPosts(rows)
	} else {
		err = t.readCounted(rows, path, options)
	}
	if err == nil {
		t.sumUp()
	}
	return err
}

// withSample returns the first good rows, and a sequence of all the rows and errors, those too.
func withSample(rows rowSequence) (sample []table.Row, all rowSequence, stop func()) {
	next, stop := iter.Pull2(rows)
	var early []table.Row
	var failures []error
	for len(early) < sampleRows {
		row, err, more := next()
		if !more {
			break
		}
		if early, failures = append(early, row), append(failures, err); err == nil {
			sample = append(sample, row)
		}
	}
	return sample, func(yield func(table.Row, error) bool) {
		for i, row := range early {
			if !yield(row, failures[i]) {
				return
			}
		}
		for row, err, more := next(); more && yield(row, err); {
			row, err, more = next()
		}
	}, stop
}

// readCounted first tells the total, if that is wanted and the file can be read twice.
func (t *tableReading) readCounted(rows rowSequence, path string, options table.Options) error {
	if t.options.OnTotal == nil || path == "" {
		return t.readQuestions(rows)
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer closeInput(file)
	total := 0
	for _, err := range table.Read(file, options) {
		if t.ctx.Err() != nil {
			return t.ctx.Err()
		}
		if err == nil { // The other pass reports the errors.
			total++
		}
	}
	t.options.OnTotal(total)
	return t.readQuestions(rows)
}

// readQuestions reads rows that are each a question.
func (t *tableReading) readQuestions(rows rowSequence) error {
	t.describe(t.uses())
	if t.id != idColumn {
		t.note(fmt.Sprintf("%q repeats, so the ids are from %s; --id-column can name several columns, with commas between",
			t.Name(idColumn), t.formerSource()))
	}
	for row, err := range rows {
		switch {
		case err != nil:
		case isTotal(row):
			t.note(fmt.Sprintf("line %d is a row of totals, not a question", row.Line))
		case isPullRequest(row) || t.isUntitled() && isEvent(row):
			t.notQuestions++
		default:
			err = t.finish(t.questionOf(row), row, t.idOf(row))
		}
		if err = t.skip(err); err != nil {
			return err
		}
	}
	return nil
}

func (t *tableReading) describe(uses []table.Use) {
	for i, kept := range t.options.Keep {
		uses = append(uses, table.Use{As: kept.Property, Column: firstKeptColumn + i})
	}
	for _, note := range append([]string{t.Describe(uses)}, t.guesses...) {
		t.note(note)
	}
}

func (t *tableReading) questionOf(row table.Row) Question {
	question := Question{Title: t.titleOf(row), Body: t.bodyOf(row)}
	question.Lacks.Body = !t.Has(bodyColumn) && (!t.Has(openingColumn) || isOff(t.chosen.Body))
	if t.articles {
		question.Body, question.Answer = "", question.Body
		return question
	}
	if t.hasAnswers() && !(t.isResolution() && isStatus(row.Text(answerColumn))) {
		question.Answer = UnlessPlaceholder(t.cleaner.text(row.Text(answerColumn), answerColumn))
	}
	list := row.Text(postsColumn)
	// A list that would start with the question itself is empty only if the export left it out.
	leftOut := row.Items == nil && openingNames[letters(list)]
	question.Lacks.Answer = !t.hasAnswers() && (isOff(t.chosen.Answer) || leftOut || !t.listed && list == "" && t.replyCells == noColumn)

	discussion := thread{
		body: question.Body, askers: firstList(row, askerColumn, postWriter, postAuthor), accepted: ParseID(row.Text(acceptedColumn)),
	}
	textColumn, isAnswerColumn := postsColumn, strings.HasPrefix(t.Name(answerColumn), list+".")
	switch {
	case row.Items != nil:
		for _, item := range row.Items {
			discussion.posts = append(discussion.posts, postOf(item, postText))
		}
		discussion.posts = inOrder(discussion.posts, func(p post) post { return p })
		discussion.opens = openingNames[letters(list)]
	case t.replyCells != noColumn:
		discussion.posts = postsInCells(row, t.replyCells)
		textColumn, isAnswerColumn = t.replyCells, t.Among(answerColumn, t.replyCells)
	default:
		return question
	}
	body, answer := discussion.settle(func(text string) string { return t.cleaner.text(text, textColumn) })
	if !isOff(t.chosen.Body) {
		question.Body = body
	}
	// Where questions have lists of answers, a comment is none.
	hasAnswerLists := t.hasAnswers() && strings.HasPrefix(t.Name(answerColumn), "answers.")
	// A column of answers marks the answer, unless it is just the posts again. What the user chose is final.
	if isAnswerColumn || question.Answer == "" && t.chosen.Answer == "" && !(hasAnswerLists && strings.HasPrefix(list, "comments")) {
		// One who answers their own question in a list of answers has answered it.
		if answer != "" || !strings.HasPrefix(letters(list), "answers") {
			question.Answer = answer
		}
	}
	return question
}

func (t *tableReading) titleOf(row table.Row) string {
	return cmp.Or(t.cleaner.text(row.Text(questionColumn), questionColumn), t.cleaner.text(row.Text(subjectColumn), subjectColumn))
}

func (t *tableReading) bodyOf(row table.Row) string {
	column := bodyColumn
	if row.Text(bodyColumn) == "" && t.chosen.Body == "" {
		column = openingColumn
	}
	return UnlessPlaceholder(withoutBanner(t.cleaner.text(row.Text(column), column)))
}

// finish completes and emits a question. Its id, if empty, is derived from the row.
func (t *tableReading) finish(question Question, row table.Row, id []string) error {
	if isNoSubject(question.Title) && question.Body != "" {
		question.Title, question.Body = titleFrom(question.Body)
		question.Lacks.Body = false
		t.untitled++
	}
	question.Lacks.Body = question.Lacks.Body && question.Body == ""
	question.Lacks.Duplicates, question.Lacks.Wordings = !t.Has(duplicatesColumn), !t.Has(wordingsColumn)
	var err error
	switch {
	case question.Title == "":
		err = errors.New("it has no question; fill that in, or remove the row")
	case len(row.List(questionColumn)) > 1:
		err = errors.New("its question is a list; give each question a row of its own")
	default:
		err = t.identify(&question, row, id)
	}
	if err != nil {
		return &table.RowError{Line: row.Line, Err: err}
	}
	if err := t.keep(&question, row.Line, func(kept int) []string { return row.List(firstKeptColumn + kept) }); err != nil {
		return err
	}
	question.Wordings = t.wordingsOf(question.ID, row)
	t.answered = t.answered || question.Answer != ""
	return t.emit(question)
}

func (t *tableReading) sumUp() {
	for _, counted := range []struct {
		count int
		note  string
	}{
		{t.notQuestions, "passed over, as they are pull requests, events, or replies whose question is not in the file: %d"},
		{t.untitled, "questions without a title or subject, whose text is taken for it: %d"},
		{t.cleaner.keptMarkup, "texts kept with their HTML tags or entities, as they seem to be plain text or Markdown: %d; --html always converts them"},
	} {
		if counted.count > 0 {
			t.note(fmt.Sprintf(counted.note, counted.count))
		}
	}
	if t.count > 0 && !t.answered && !isOff(t.chosen.Answer) {
		t.note("no question has an answer; if the file has answers, name their column with --answer-column, " +
			"and if each row is one post of a thread, name the thread's with --thread-column")
	}
}

var openingNames = wordSet(strings.NewReplacer(".", "", "_", "").Replace(openingLists))

func isPullRequest(row table.Row) bool {
	return slices.ContainsFunc(row.List(pullRequestColumn), func(value string) bool {
		return isYes(value) || strings.Contains(value, "://")
	})
}

func isNoSubject(title string) bool {
	return len(title) < 40 && (letters(title) == "" || noSubjects[letters(withoutReplyPrefix(title))] || noSubjects[letters(title)])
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

var plainBanner = regexp.MustCompile(
	`(?i)^[>*\s]*(possible duplicates?|this question already has (an answer|answers) here)\**:[>*\s]*[^\n]+\n\s*`)

// withoutBanner drops a banner that another tool has already turned into text: its heading, and the
// title after it.
func withoutBanner(body string) string { return body[len(plainBanner.FindString(body)):] }

var totalLabel = regexp.MustCompile(`(?i)^(grand |sub-?)?(totals?|sum):?$`)

// isTotal knows the row that a spreadsheet adds under a table: a label, and otherwise no words.
func isTotal(row table.Row) bool {
	labelled := false
	for column := idColumn; column <= answerColumn; column++ {
		if text := row.Text(column); column <= questionColumn && totalLabel.MatchString(text) {
			labelled = true
		} else if strings.ContainsFunc(text, unicode.IsLetter) {
			return false
		}
	}
	return labelled && row.Items == nil
}
