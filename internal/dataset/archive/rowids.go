package archive

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"match2/internal/dataset/table"
	"match2/internal/document"
)

const (
	// idSeparator joins the parts of an id that spans columns.
	idSeparator = ":"
	maxIDBytes  = 2 << 10
)

// idOf returns the parts of a row's id as they are written, or none.
func (t *tableReading) idOf(row table.Row) []string {
	if t.id == formerIDColumn {
		return []string{formerCell(row)}
	}
	var parts []string
	for _, field := range row.Fields(idColumn) {
		parts = append(parts, field.Text)
	}
	return parts
}

func formerCell(row table.Row) string {
	return append(row.Fields(formerIDColumn), table.Field{})[0].Text
}

// identify sets the question's id, those of its duplicates, and the one that the first release gave it.
func (t *tableReading) identify(question *Question, row table.Row, written []string) error {
	var parts []string
	for _, part := range written {
		parts = append(parts, t.readID(UnlessPlaceholder(part)))
	}
	question.ID = strings.Join(parts, idSeparator)
	switch {
	case len(parts) > max(1, len(t.Names(idColumn))):
		return errors.New("its id is a list; give each question a row of its own")
	case len(parts) > 1 && slices.Contains(parts, ""):
		return errors.New("a part of its id is empty; fill that in")
	case len(question.ID) > maxIDBytes:
		return fmt.Errorf("its id is longer than %d KB; pick another --id-column", maxIDBytes>>10)
	case question.ID == "":
		text := t.textForID(row, *question)
		question.ID = t.ids.derive(text)
		if document.HasMarkup(text.Body) { // The first release took this for HTML.
			text.Body = Tidy(document.HTMLToText(text.Body))
			question.FormerID = t.formerIDs.derive(text)
		}
	default:
		if err := t.ids.claim(question.ID, row.Line); err != nil {
			return err
		}
	}
	duplicates := row.List(duplicatesColumn)
	for _, path := range row.Lists(linksColumn) {
		for _, link := range row.Items(path) {
			if strings.EqualFold(link.Text(linkKindColumn), "duplicate") {
				duplicates = append(duplicates, link.List(linkTargetColumn)...)
			}
		}
	}
	if len(duplicates) == 1 && grouped.MatchString(duplicates[0]) {
		t.noteOnce("line %d: reading the duplicates %q as several ids; if that is one number, "+
			"save the column without thousands separators", row.Line, duplicates[0])
	}
	for _, id := range SplitIDs(duplicates) {
		// Beside a repository and a number, a bare number is of the same repository.
		if id = t.readID(id); len(parts) > 1 && !strings.Contains(id, idSeparator) {
			id = strings.Join(parts[:len(parts)-1], idSeparator) + idSeparator + id
		}
		question.Duplicates = append(question.Duplicates, id)
	}
	former := formerCell(row)
	if t.chosen.ID != "" {
		former = row.Text(idColumn)
	}
	if len(parts) == 1 && parts[0] != "" && written[0] != former {
		if question.FormerID = ParseID(UnlessPlaceholder(former)); question.FormerID == "" {
			question.FormerID = t.formerIDs.derive(t.textForID(row, *question))
		}
	}
	return nil
}

// textForID is the question as its own two columns have it, whatever threads and missing titles made of it.
func (t *tableReading) textForID(row table.Row, question Question) Question {
	if title := t.text(row.Field(questionColumn)); title != "" {
		return Question{Title: title, Body: UnlessPlaceholder(t.text(row.Field(bodyColumn)))}
	}
	return question
}
