package archive

import (
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"unicode"

	"match2/internal/dataset/table"
)

// Columns are the user's names for a table's columns. An empty one is found by its usual names.
type Columns struct{ ID, Question, Body, Answer, Duplicates string }

const (
	idColumn = iota
	questionColumn
	bodyColumn
	answerColumn
	duplicatesColumn
)

func (c Columns) wanted() []table.Column {
	return []table.Column{
		idColumn: {Chosen: c.ID, Flag: "--id-column", Names: strings.Fields(
			"id question_id qid source_id post_id ticket_id topic_id thread_id faq_id issue_key uuid id.$oid " +
				"ticket_number case_number case_id question_number number")},
		questionColumn: {Chosen: c.Question, Flag: "--question-column", Required: true, Names: strings.Fields(
			"question question_title questions title subject question_text summary headline query prompt q " +
				"ticket_subject ticket_title case_subject case_title topic_title short_description fields.summary text")},
		bodyColumn: {Chosen: c.Body, Flag: "--body-column", Names: strings.Fields(
			"body question_body description details question_text question_content content text message " +
				"ticket_description fields.description")},
		answerColumn: {Chosen: c.Answer, Flag: "--answer-column", Names: strings.Fields(
			"answer best_answer accepted_answer answer_body answer_text best_answer.body accepted_answer.body " +
				"accepted_answer.text solution response reply resolution answers answers.body answers.text answer_1 a " +
				"close_notes resolution_notes"),
			// Jira's is a status, such as "Done" or "Duplicate".
			NotBeside: map[string][]string{"resolution": {"issue_key", "issue_type"}}},
		duplicatesColumn: {Chosen: c.Duplicates, Flag: "--duplicates-column", Names: strings.Fields(
			"duplicates duplicate_of duplicate_ids duplicate_id")},
	}
}

func (r *reading) table(content io.Reader, path string) error {
	options := table.Options{
		Columns: r.options.Columns.wanted(), Encoding: r.options.Encoding,
		Delimiter: r.options.Delimiter, Sheet: r.options.Sheet,
	}
	if r.options.OnTotal != nil && path != "" {
		if err := r.countRows(path, options); err != nil {
			return err
		}
	}
	options.OnNote = r.note

	cleaner, ids, answered := htmlCleaner{mode: r.options.HTML}, newIDReader(r.note), false
	for row, err := range cleaner.afterSampling(table.Read(content, options)) {
		if err == nil && isTotal(row) {
			r.note(fmt.Sprintf("line %d is a row of totals, not a question", row.Line))
			continue
		}
		var question Question
		if err == nil {
			question, err = questionOf(row, &cleaner, ids)
		}
		if err == nil {
			answered = answered || question.Answer != ""
			err = r.emit(question)
		}
		if err = r.skip(err); err != nil {
			return err
		}
	}
	if cleaner.keptMarkup > 0 {
		r.note(fmt.Sprintf("texts kept with their HTML tags or entities, as they seem to be plain text or Markdown: %d; "+
			"--html always converts them", cleaner.keptMarkup))
	}
	if r.count > 0 && !answered {
		r.note("no question has an answer; if the file has answers, name their column with --answer-column")
	}
	return nil
}

func (r *reading) countRows(path string, options table.Options) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer closeInput(file)
	total := 0
	for _, err := range table.Read(file, options) {
		if r.ctx.Err() != nil {
			return r.ctx.Err()
		}
		if err == nil { // The second pass reports the errors.
			total++
		}
	}
	r.options.OnTotal(total)
	return nil
}

func questionOf(row table.Row, cleaner *htmlCleaner, ids *idReader) (Question, error) {
	question := Question{
		ID:         ids.one(UnlessPlaceholder(row.Text(idColumn))),
		Title:      cleaner.text(row, questionColumn),
		Body:       UnlessPlaceholder(withoutBanner(cleaner.text(row, bodyColumn))),
		Answer:     UnlessPlaceholder(cleaner.text(row, answerColumn)),
		Duplicates: ids.list(row.List(duplicatesColumn), row.Line),
	}
	var err error
	switch {
	case question.Title == "":
		err = errors.New("it has no question; fill that in, or remove the row")
	case len(row.List(idColumn)) > 1 || len(row.List(questionColumn)) > 1:
		err = errors.New("its id or its question is a list; give each question a row of its own")
	case question.ID == "":
		question.ID = ids.derive(question)
	default:
		err = ids.claim(question.ID, row.Line)
	}
	if err != nil {
		return Question{}, &table.RowError{Line: row.Line, Err: err}
	}
	return question, nil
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
	return labelled
}

// UnlessPlaceholder drops what databases and spreadsheets write for "no value". Scored as an answer,
// it would count against its question.
func UnlessPlaceholder(text string) string {
	switch text {
	case "NULL", `\N`, "NaN", "N/A", "#N/A", "#REF!", "#VALUE!":
		return ""
	}
	return text
}
