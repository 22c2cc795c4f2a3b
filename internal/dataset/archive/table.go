package archive

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"
	"strings"

	"match2/internal/dataset/table"
	"match2/internal/render"
)

type rowSequence = iter.Seq2[table.Row, error]

// tableReading turns a table's rows into questions.
type tableReading struct {
	*reading
	*plan
	marks          *marks
	ids, formerIDs idSet
	noted          map[string]bool // By format.
	answered       bool
	lostPosts      bool // A row that was skipped may have been any thread's answer.
	// Counts for the notes at the end.
	hiddenQuestions, hiddenPosts, notQuestions, untitled, statuses, withTags, doubleEncoded int
}

func (r *reading) table(content io.Reader) error {
	t := &tableReading{
		reading: r, marks: newMarks(r.options.Public), ids: idSet{}, formerIDs: idSet{}, noted: map[string]bool{},
	}
	var heading *table.Heading
	sample, rows, stop := table.Sample(table.Read(content, table.Options{
		Columns: r.options.Columns.wanted(r.options.Keep, t.marks.mayBeMark), Formats: formats(),
		Encoding: r.options.Encoding, Delimiter: r.options.Delimiter, Sheet: r.options.Sheet,
		OnNote: r.note, OnHeading: func(found *table.Heading) { heading = found },
	}))
	defer stop()
	if heading == nil {
		for _, err := range rows {
			return err
		}
		return nil
	}
	var err error
	if t.plan, err = newPlan(heading, r.options, sample); err != nil {
		return err
	}
	t.marks.lenient = t.export.Kinds
	t.marks.give(slices.Concat(t.export.Public, r.options.Public))
	r.settleKept(func(kept int) (cells [][]string) {
		for _, row := range sample {
			cells = append(cells, row.List(firstKeptColumn+kept))
		}
		return cells
	})
	if err := t.checkPublic(sample); err != nil {
		return err
	}
	read := t.readQuestions
	if t.mayBePosts(sample) {
		read = t.readPosts
	}
	if err = read(rows); err == nil {
		t.sumUp()
	}
	return err
}

// checkPublic refuses a misspelt column, which would hide nothing.
func (t *tableReading) checkPublic(sample []table.Row) error {
	for _, rule := range t.options.Public {
		name, _, _ := strings.Cut(rule, "=")
		isNamed := func(other string) bool { return table.SameName(name, other) }
		has := func(row table.Row) bool { return slices.ContainsFunc(row.Names(marksColumn), isNamed) }
		if !slices.ContainsFunc(sample, func(row table.Row) bool {
			_, path, items := listOf(row)
			return has(row) || isNamed(path) || slices.ContainsFunc(items, has)
		}) {
			return fmt.Errorf("--public names %q, which none of the first rows or their posts has", name)
		}
	}
	return nil
}

func (t *tableReading) noteOnce(format string, args ...any) {
	if !t.noted[format] {
		t.noted[format] = true
		t.note(fmt.Sprintf(format, args...))
	}
}

func (t *tableReading) describe(uses []table.Use) {
	uses = append(uses, table.Use{As: "duplicates", Column: duplicatesColumn},
		table.Use{As: "wordings", Column: wordingsColumn})
	for i, kept := range t.options.Keep {
		uses = append(uses, table.Use{As: kept.Property, Column: firstKeptColumn + i})
	}
	if t.export.Name != "" {
		t.note("this looks like an export of " + t.export.Name)
	}
	t.note(t.Describe(uses, " (--keep stores such columns)"))
}

// finish completes and emits a question. Its id, if empty, is derived from the row.
func (t *tableReading) finish(question Question, row table.Row, id []string) error {
	if isNoSubject(question.Title) && question.Body != "" {
		question.Title, question.Body = titleFrom(question.Body)
		question.Lacks.Title, question.Lacks.Body = true, false
		t.untitled += count(question.Visibility == Public)
	}
	if isOff(t.chosen.Body) && !question.Lacks.Title {
		question.Body, question.Lacks.Body = "", true
	}
	if isOff(t.chosen.Answer) {
		question.Answer, question.Lacks.Answer = "", true
	}
	var err error
	switch {
	case question.Title == "" && question.Visibility == Public:
		err = errors.New("it has no question; fill that in, or remove the row")
	case len(row.List(questionColumn)) > 1 && !row.Among(questionColumn, wordingsColumn):
		err = errors.New("its question is a list; if those are its wordings, " +
			"name the column with --wordings-column too")
	default:
		err = t.identify(&question, row, id)
	}
	if err != nil {
		return &table.RowError{Line: row.Line, Err: err}
	}
	if question.Visibility != Public {
		t.hiddenQuestions++
		return t.emit(question)
	}
	cells := func(kept int) []string { return row.List(firstKeptColumn + kept) }
	if err := t.keep(&question, row.Line, cells); err != nil {
		return err
	}
	question.Wordings = t.wordingsOf(question, row)
	question.Lacks.Body = question.Lacks.Body && question.Body == ""
	question.Lacks.Wordings = !t.Has(wordingsColumn) && question.Wordings == nil && t.export.Posts != "wordings"
	question.Lacks.Duplicates = !t.Has(duplicatesColumn) && !t.Has(linksColumn) && question.Duplicates == nil
	for _, text := range []string{question.Title, question.Body, question.Answer} {
		t.withTags += count(t.export.Markup == nil && cmp.Or(t.html, HTMLAuto) == HTMLAuto && looksLikeHTML(text))
		t.doubleEncoded += count(isDoubleEncoded(text))
	}
	t.answered = t.answered || question.Answer != ""
	return t.emit(question)
}

func (t *tableReading) sumUp() {
	if t.hiddenQuestions+t.hiddenPosts > 0 {
		t.note(fmt.Sprintf("left out as private, deleted or drafts, by %q: %s and %s; "+
			"--public changes what counts as public",
			slices.Sorted(maps.Keys(t.marks.hiders)), render.Count(t.hiddenQuestions, "question", "questions"),
			render.Count(t.hiddenPosts, "reply", "replies")))
	}
	note := func(count int, format string) {
		if count > 0 {
			t.note(fmt.Sprintf(format, count))
		}
	}
	note(t.notQuestions,
		"passed over, as they are pull requests, events, or replies whose question is not in the file: %d")
	note(t.untitled, "questions without a title or subject, whose text is taken for it: %d")
	note(t.statuses, `resolutions such as "Fixed", which are no answers: %d; --answer-column takes them all the same`)
	note(t.withTags, "texts kept as written, with HTML tags or entities: %d; --html always converts them")
	note(t.doubleEncoded, `texts that were encoded twice, as in "canâ€™t": %d; export the file again as UTF-8`)
	if t.count > t.hiddenQuestions && !t.answered && !isOff(t.chosen.Answer) {
		t.note("no question has an answer; if the file has answers, name their column with --answer-column, " +
			"and if each row is one post of a thread, name the thread's with --thread-column")
	}
}
