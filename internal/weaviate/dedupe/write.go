package dedupe

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"match2/internal/render"
)

// WriteJSONLines writes one object for each pair, with its texts exactly as they are stored.
func WriteJSONLines(out io.Writer, pairs []Pair) error {
	buffered := bufio.NewWriter(out)
	for _, pair := range pairs {
		err := render.WriteJSON(buffered, struct {
			Group             int     `json:"group"`
			Score             float64 `json:"score"`
			ID                string  `json:"id"`
			Question          string  `json:"question"`
			DuplicateID       string  `json:"duplicate_id"`
			DuplicateQuestion string  `json:"duplicate_question"`
		}{pair.Group, pair.Score, pair.Question.ID, pair.Question.Text, pair.Duplicate.ID, pair.Duplicate.Text})
		if err != nil {
			return err
		}
	}
	return buffered.Flush()
}

// WriteCSV writes the same fields for a spreadsheet.
func WriteCSV(out io.Writer, pairs []Pair) error {
	buffered := bufio.NewWriter(out) // It keeps its first error for Flush.
	// Excel reads UTF-8 only after a byte-order mark.
	fmt.Fprint(buffered, "\ufeffgroup,score,id,question,duplicate_id,duplicate_question\n")
	for _, pair := range pairs {
		fmt.Fprintf(buffered, "%d,%.4f,%s,%s,%s,%s\n", pair.Group, pair.Score,
			cell(pair.Question.ID), cell(pair.Question.Text), cell(pair.Duplicate.ID), cell(pair.Duplicate.Text))
	}
	return buffered.Flush()
}

// cell always quotes, which encoding/csv cannot: a spreadsheet that also splits at semicolons would
// otherwise find a formula in "a;=b".
func cell(text string) string {
	return `"` + strings.ReplaceAll(render.Cell(text), `"`, `""`) + `"`
}
