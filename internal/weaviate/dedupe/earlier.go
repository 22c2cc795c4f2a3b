package dedupe

import (
	"io"
	"slices"
	"strconv"
	"strings"

	"match2/internal/dataset/table"
	"match2/internal/render"
)

// Listed is a row of the list that an earlier run wrote, as a spreadsheet may have saved it since.
type Listed struct{ ID, DuplicateID, Score string }

// ReadListed returns nothing for a file that is no list of pairs.
func ReadListed(source io.Reader) (listed []Listed) {
	columns := []table.Column{
		{Names: []string{"id"}, Required: true},
		{Names: []string{"duplicate_id"}, Required: true},
		{Names: []string{"score"}},
	}
	for row, err := range table.Read(source, table.Options{Columns: columns}) {
		if err == nil {
			listed = append(listed, Listed{row.Text(0), row.Text(1), row.Text(2)})
		}
	}
	return listed
}

// carryOver keeps the listed pairs that are still undecided, because no later search would propose them again.
// Where a row cannot be taken as it stands, its questions are searched for again.
func (s *state) carryOver(listed []Listed) {
	// Only some spreadsheets take off the apostrophe that render.Cell put on.
	plain := func(id string) string { return strings.TrimPrefix(render.Line(id), "'") }
	byID := map[string][]*node{}
	for _, question := range s.nodes {
		byID[plain(question.ID)] = append(byID[plain(question.ID)], question)
	}
	for _, row := range listed {
		asked, found := byID[plain(row.ID)], byID[plain(row.DuplicateID)]
		if len(asked) == 0 || len(found) == 0 {
			continue // One was deleted, or confirmed as a duplicate.
		}
		score, err := strconv.ParseFloat(row.Score, 64)
		unambiguous := len(asked) == 1 && len(found) == 1 && asked[0] != found[0]
		switch {
		case unambiguous && rejected(asked[0], found[0]):
		case unambiguous && asked[0].old && found[0].old && err == nil && 0 <= score && score <= 1:
			s.keep(&asked[0].Entry, &found[0].Entry, score)
		default:
			for _, question := range slices.Concat(asked, found) {
				question.old = false
			}
		}
	}
}
