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

// The formats of a list of pairs.
const (
	JSONLines = "jsonl"  // It has the questions exactly as they are stored.
	CSV       = "csv"    // It must keep to its six columns, as programs read its rows by position.
	Review    = "review" // A CSV for a person to decide on.
)

const (
	csvColumns    = "group,score,id,question,duplicate_id,duplicate_question"
	reviewColumns = csvColumns + ",decision,original_id,answer_start,duplicate_answer_start,link,duplicate_link"
)

// Write lists the pairs, each with the question that was searched for first, or in a review with its original first.
func Write(out io.Writer, format string, pairs []Pair) error {
	buffered := bufio.NewWriter(out) // It keeps its first error for Flush.
	if columns := map[string]string{CSV: csvColumns, Review: reviewColumns}[format]; columns != "" {
		fmt.Fprintln(buffered, "\ufeff"+columns) // Excel reads UTF-8 only after a byte-order mark.
	}
	for _, pair := range pairs {
		a, b := pair.Original, pair.Duplicate
		if pair.FromDuplicate && format != Review {
			a, b = b, a
		}
		switch format {
		case CSV:
			writeRow(buffered, pair, a.ID, a.Text, b.ID, b.Text)
		case Review:
			writeRow(buffered, pair, a.ID, a.Text, b.ID, b.Text, "", a.ID, a.AnswerStart, b.AnswerStart, a.Link, b.Link)
		default:
			err := render.WriteJSON(buffered, jsonPair{pair.Group, pair.Score, a.ID, a.Text, b.ID, b.Text, "",
				pair.Original.ID, a.AnswerStart, b.AnswerStart, a.Link, b.Link, pair.Secondary})
			if err != nil {
				return err
			}
		}
	}
	return buffered.Flush()
}

type jsonPair struct {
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
}

func writeRow(out *bufio.Writer, pair Pair, texts ...string) {
	fmt.Fprintf(out, "%d,%.4f", pair.Group, pair.Score)
	for _, text := range texts {
		fmt.Fprint(out, ",", cell(text))
	}
	fmt.Fprintln(out)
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
