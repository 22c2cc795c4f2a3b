package archive

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"match2/internal/dataset/table"
)

// These bound what is read for one question. Fewer wordings are scored, but all count in the keyword search.
const (
	maxWordings     = 200
	maxWordingBytes = 16 << 10
)

// wordingsOf reads a JSON list, a cell for each wording, or one cell with all of them.
func (t *tableReading) wordingsOf(question Question, row table.Row) (wordings []string) {
	items := row.List(wordingsColumn)
	if len(row.Names(wordingsColumn)) == 1 && items != nil && !row.Among(questionColumn, wordingsColumn) {
		items = splitWordings(items[0])
	}
	for _, item := range slices.Concat(items, question.Wordings) {
		wording := UnlessPlaceholder(t.text(table.Field{Text: item}))
		if wording == "" || wording == question.Title || slices.Contains(wordings, wording) {
			continue
		}
		if len(wordings) == maxWordings || len(wording) > maxWordingBytes {
			t.note(fmt.Sprintf("question %s: only %d wordings of up to %d KB are read", question.ID,
				maxWordings, maxWordingBytes>>10))
			break
		}
		wordings = append(wordings, wording)
	}
	return wordings
}

// splitWordings takes the strongest separator that the cell has, as a question may hold the weaker ones.
// A comma is none.
func splitWordings(cell string) []string {
	var listed []string
	// As JSON or Python writes a list.
	isList := cell == "[]" || strings.HasPrefix(cell, `["`) || strings.HasPrefix(cell, "['")
	if isList && yaml.Unmarshal([]byte(cell), &listed) == nil {
		return listed
	}
	for _, separator := range []string{"\n", "\r", "|", ";"} {
		if strings.Contains(cell, separator) {
			return strings.Split(cell, separator)
		}
	}
	return []string{cell}
}
