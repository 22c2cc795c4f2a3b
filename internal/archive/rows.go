package archive

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"match2/internal/table"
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
			"id question_id qid source_id post_id ticket_id topic_id thread_id faq_id issue_key uuid id.$oid")},
		questionColumn: {Chosen: c.Question, Flag: "--question-column", Required: true, Names: strings.Fields(
			"question question_title title subject question_text summary headline query prompt q text")},
		bodyColumn: {Chosen: c.Body, Flag: "--body-column", Names: strings.Fields(
			"body question_body description details question_text question_content content text message")},
		answerColumn: {Chosen: c.Answer, Flag: "--answer-column", Names: strings.Fields(
			"answer best_answer accepted_answer answer_body answer_text best_answer.body accepted_answer.body " +
				"accepted_answer.text solution response reply resolution answers answers.body answers.text a")},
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

	cleaner, ids, answered := htmlCleaner{mode: r.options.HTML}, idRegister{}, false
	for row, err := range cleaner.afterSampling(table.Read(content, options)) {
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
		r.note(fmt.Sprintf("texts kept with their HTML tags, as most of their column is plain text: %d; "+
			"--html always removes the tags", cleaner.keptMarkup))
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

func questionOf(row table.Row, cleaner *htmlCleaner, ids idRegister) (Question, error) {
	question := Question{
		ID:         tidy(row.Text(idColumn)),
		Title:      cleaner.text(row, questionColumn),
		Body:       cleaner.text(row, bodyColumn),
		Answer:     cleaner.text(row, answerColumn),
		Duplicates: idList(row.List(duplicatesColumn)),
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

// idList also splits a cell such as "12; 15" or "['12', '15']".
func idList(items []string) []string {
	if len(items) != 1 {
		return items
	}
	var ids []string
	for id := range strings.FieldsFuncSeq(items[0], func(char rune) bool { return strings.ContainsRune(",;|\n", char) }) {
		id = strings.TrimFunc(id, func(char rune) bool { return unicode.IsSpace(char) || strings.ContainsRune(`[]"'`, char) })
		if id != "" {
			ids = append(ids, id)
		}
	}
	return ids
}

// idRegister remembers ids by their digests, so that long ids cost no more memory than short ones.
type idRegister map[[12]byte]uint32

func digest(text string) [12]byte {
	sum := sha256.Sum256([]byte(text))
	return [12]byte(sum[:12])
}

// claim refuses an id's second use, which would overwrite the first in Weaviate.
func (ids idRegister) claim(id string, line int) error {
	key := digest(id)
	if first, taken := ids[key]; taken {
		return fmt.Errorf("the id %q was already used on line %d; make the ids unique, or pick another --id-column", id, first)
	}
	ids[key] = uint32(line)
	return nil
}

// derive makes an id from the text, so that it survives sorting the file or editing the answer.
// Questions that are word for word the same are numbered: they are duplicates worth finding.
func (ids idRegister) derive(question Question) string {
	key := digest(question.Title + "\x00" + question.Body)
	ids[key]++
	id := hex.EncodeToString(key[:8])
	if ids[key] > 1 {
		id += fmt.Sprintf("-%d", ids[key])
	}
	return id
}
