package dedupe

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"match2/internal/dataset/labels"
	"match2/internal/dataset/table"
	"match2/internal/render"
)

// maxCellLength stays under the 32,767 characters at which Excel breaks a row.
const maxCellLength = 16_000

// WriteJSONLines writes one object for each pair, with its questions exactly as they are stored.
func WriteJSONLines(out io.Writer, pairs []Pair) error {
	buffered := bufio.NewWriter(out)
	for _, pair := range pairs {
		asked, found := pair.asSearched()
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
			pair.Group, pair.Score, asked.ID, asked.Text, found.ID, found.Text, "", pair.Original.ID,
			asked.AnswerStart, found.AnswerStart, asked.Link, found.Link, pair.Secondary,
		})
		if err != nil {
			return err
		}
	}
	return buffered.Flush()
}

// firstColumns are all that WriteCSV may write, as programs read its rows by position.
const firstColumns = "group,score,id,question,duplicate_id,duplicate_question"

// WriteCSV writes each pair with the question that was searched for first.
func WriteCSV(out io.Writer, pairs []Pair) error {
	return writeRows(out, firstColumns, pairs, func(pair Pair) []string {
		asked, found := pair.asSearched()
		return []string{asked.ID, asked.Text, found.ID, found.Text}
	})
}

// WriteReview writes a CSV for a person to decide on, with each pair's original first.
func WriteReview(out io.Writer, pairs []Pair) error {
	const columns = firstColumns + ",decision,original_id,answer_start,duplicate_answer_start,link,duplicate_link"
	return writeRows(out, columns, pairs, func(pair Pair) []string {
		original, duplicate := pair.Original, pair.Duplicate
		return []string{
			original.ID, original.Text, duplicate.ID, duplicate.Text, "", original.ID,
			original.AnswerStart, duplicate.AnswerStart, original.Link, duplicate.Link,
		}
	})
}

func writeRows(out io.Writer, columns string, pairs []Pair, texts func(Pair) []string) error {
	buffered := bufio.NewWriter(out) // It keeps its first error for Flush.
	// Excel reads UTF-8 only after a byte-order mark.
	fmt.Fprintln(buffered, "\ufeff"+columns)
	for _, pair := range pairs {
		fmt.Fprintf(buffered, "%d,%.4f", pair.Group, pair.Score)
		for _, text := range texts(pair) {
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

// Listed is a pair in the list that an earlier run wrote, as a spreadsheet may have saved it since.
type Listed struct{ ID, DuplicateID, Score string }

// ReadListed returns nothing for a file that is no list of pairs.
func ReadListed(source io.Reader) (listed []Listed) {
	if rows, err := labels.OpenPairs(source, "", false); err == nil {
		_ = rows.Each(func(row table.Row) error {
			id, other := plainID(row.Text("id")), plainID(row.Text("duplicate_id"))
			listed = append(listed, Listed{id, other, row.Text("score")})
			return nil
		}, func(error) {})
	}
	return listed
}

// plainID takes off the apostrophe that render.Cell put on, as only some spreadsheets do.
func plainID(id string) string { return strings.TrimPrefix(render.Line(id), "'") }

// ForReview leaves out the secondary pairs, unless a person has already been asked to decide on them.
func ForReview(pairs []Pair, listed []Listed) []Pair {
	asked := map[[2]string]bool{}
	for _, row := range listed {
		asked[[2]string{row.ID, row.DuplicateID}], asked[[2]string{row.DuplicateID, row.ID}] = true, true
	}
	return slices.DeleteFunc(pairs, func(pair Pair) bool {
		return pair.Secondary && !asked[[2]string{plainID(pair.Original.ID), plainID(pair.Duplicate.ID)}]
	})
}
