package dedupe

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"match2/internal/render"
)

// maxCellLength stays under the 32,767 characters at which Excel breaks a row.
const maxCellLength = 16_000

// WriteJSONLines writes one object for each pair, with its questions exactly as they are stored.
func WriteJSONLines(out io.Writer, pairs []Pair) error {
	buffered := bufio.NewWriter(out)
	for _, pair := range pairs {
		original, duplicate := pair.Original, pair.Duplicate
		err := render.WriteJSON(buffered, struct {
			Group                int     `json:"group"`
			Score                float64 `json:"score"`
			ID                   string  `json:"id"`
			Question             string  `json:"question"`
			DuplicateID          string  `json:"duplicate_id"`
			DuplicateQuestion    string  `json:"duplicate_question"`
			Decision             string  `json:"decision"`
			OriginalID           string  `json:"original_id"`
			AnswerStart          string  `json:"answer_start,omitempty"`
			DuplicateAnswerStart string  `json:"duplicate_answer_start,omitempty"`
			Link                 string  `json:"link,omitempty"`
			DuplicateLink        string  `json:"duplicate_link,omitempty"`
			Secondary            bool    `json:"secondary,omitempty"`
		}{
			pair.Group, pair.Score, original.ID, original.Text, duplicate.ID, duplicate.Text, "", original.ID,
			original.AnswerStart, duplicate.AnswerStart, original.Link, duplicate.Link, pair.Secondary,
		})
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
	fmt.Fprint(buffered, "\ufeffgroup,score,id,question,duplicate_id,duplicate_question,decision,original_id,"+
		"answer_start,duplicate_answer_start,link,duplicate_link\n")
	for _, pair := range pairs {
		original, duplicate := pair.Original, pair.Duplicate
		fmt.Fprintf(buffered, "%d,%.4f", pair.Group, pair.Score)
		for _, text := range []string{
			original.ID, original.Text, duplicate.ID, duplicate.Text, "", original.ID,
			original.AnswerStart, duplicate.AnswerStart, original.Link, duplicate.Link,
		} {
			fmt.Fprint(buffered, ",", cell(text))
		}
		fmt.Fprintln(buffered)
	}
	return buffered.Flush()
}

// cell always quotes, which encoding/csv cannot: a spreadsheet that also splits at semicolons would
// otherwise find a formula in "a;=b".
func cell(text string) string {
	return `"` + strings.ReplaceAll(render.Shorten(render.Cell(text), maxCellLength), `"`, `""`) + `"`
}
