package labels

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"

	"match2/internal/dataset/table"
	"match2/internal/render"
)

// Decision is a person's yes or no on a pair that match2 dedupe proposed.
type Decision struct {
	Line                int
	Original, Duplicate Judged
	Confirmed           bool
}

// Judged is a question as the person saw it. Text is empty if the file lacks it.
type Judged struct{ ID, Text string }

const (
	firstIDColumn = iota
	secondIDColumn
	decisionColumn
	originalColumn
	firstTextColumn
	secondTextColumn
)

var decisionNames = strings.Fields("decision verdict label is_duplicate")

// ErrNoDecisions is the error of a list of pairs that nobody has marked.
var ErrNoDecisions = errors.New("no pair is marked; write yes or no in the column \"decision\", and save the file")

// ErrUnclearDecisions is the error of a list that is marked, but not so that it can be used.
var ErrUnclearDecisions = errors.New("the marks are unclear")

// ReadDecisions reads a list of pairs from match2 dedupe, as a spreadsheet has saved it. Pairs that are not marked
// are passed over. onBadRow is told of each row that is left out, and onNote, if set, of what was guessed.
func ReadDecisions(source io.Reader, encoding string, onBadRow func(error), onNote func(string)) ([]Decision, error) {
	options := table.Options{Encoding: encoding, OnNote: onNote, OnHeading: func(*table.Heading) {},
		Columns: []table.Column{
			firstIDColumn:    {Names: []string{"id"}, Required: true},
			secondIDColumn:   {Names: []string{"duplicate_id"}, Required: true},
			decisionColumn:   {Names: decisionNames, Required: true},
			originalColumn:   {Names: []string{"original_id"}},
			firstTextColumn:  {Names: []string{"question"}},
			secondTextColumn: {Names: []string{"duplicate_question"}},
		}}
	// In dedupe's plain CSV, id is the question that was searched for, which is more often the duplicate.
	noteOriginals := sync.OnceFunc(func() {
		onNote("where a row has no original_id, the question under id is taken for the original")
	})
	byPair, contested, marked := map[[2]string]Decision{}, map[[2]string]bool{}, false
	crossed := map[bool]int{} // A line that is confirmed with an x, and one that is confirmed otherwise.
	for row, err := range table.Read(source, options) {
		if _, isRow := errors.AsType[*table.RowError](err); isRow {
			onBadRow(err)
			continue
		} else if err != nil {
			return nil, err
		}
		if row.Text(decisionColumn) == "" {
			continue
		}
		marked = true
		decision, err := decisionOf(row)
		if decision.Confirmed {
			crossed[strings.EqualFold(row.Text(decisionColumn), "x")] = row.Line
			if row.Text(originalColumn) == "" && onNote != nil {
				noteOriginals()
			}
		}
		a, b := decision.Original.ID, decision.Duplicate.ID
		pair := [2]string{min(a, b), max(a, b)}
		switch earlier, repeated := byPair[pair]; {
		case err != nil:
			onBadRow(&table.RowError{Line: row.Line, Err: err})
		case !repeated:
			byPair[pair] = decision
		case earlier.Confirmed != decision.Confirmed || decision.Confirmed && earlier.Original.ID != a:
			contested[pair] = true
			onBadRow(fmt.Errorf("lines %d and %d decide differently on %q and %q; keep one of them", earlier.Line,
				row.Line, a, b))
		}
	}
	if !marked {
		return nil, ErrNoDecisions
	}
	if len(crossed) == 2 {
		return nil, fmt.Errorf("%w: line %d says yes, so the x on line %d may mean no; replace each x with yes or no",
			ErrUnclearDecisions, crossed[false], crossed[true])
	}
	maps.DeleteFunc(byPair, func(pair [2]string, _ Decision) bool { return contested[pair] })
	if len(byPair) == 0 {
		return nil, fmt.Errorf("%w: no marked row can be used", ErrUnclearDecisions)
	}
	return slices.SortedFunc(maps.Values(byPair), func(a, b Decision) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Original.ID, b.Original.ID),
			cmp.Compare(a.Duplicate.ID, b.Duplicate.ID))
	}), nil
}

func decisionOf(row table.Row) (Decision, error) {
	grade, err := ParseGrade(strings.TrimRight(row.Text(decisionColumn), ".!"))
	if err != nil || grade > 1 {
		return Decision{}, fmt.Errorf("the decision is %.40q; write yes or no, or leave it empty",
			row.Text(decisionColumn))
	}
	d := Decision{
		Line: row.Line, Confirmed: grade == 1,
		Original:  Judged{idInCell(row.Text(firstIDColumn)), row.Text(firstTextColumn)},
		Duplicate: Judged{idInCell(row.Text(secondIDColumn)), row.Text(secondTextColumn)},
	}
	switch original := idInCell(row.Text(originalColumn)); {
	case d.Original.ID == "" || d.Duplicate.ID == "" || d.Original.ID == d.Duplicate.ID:
		return d, errors.New("it needs two different ids, under id and duplicate_id")
	case original == d.Duplicate.ID:
		d.Original, d.Duplicate = d.Duplicate, d.Original
	case original != "" && original != d.Original.ID:
		return d, fmt.Errorf("its original_id is %.80q; it must be %q or %q", original, d.Original.ID, d.Duplicate.ID)
	}
	return d, nil
}

// idInCell takes off the apostrophe that render.Cell put on, which only some spreadsheets do.
func idInCell(cell string) string {
	if id := strings.TrimPrefix(cell, "'"); render.Cell(id) == cell {
		return id
	}
	return ParseID(cell)
}

// reviewed makes each duplicate a query.
func (r *reading) reviewed(file io.Reader, path string) error {
	decisions, err := ReadDecisions(file, r.options.Encoding, r.archiveOptions().OnBadRow, nil)
	if err != nil {
		return err
	}
	r.note(path + " holds reviewed pairs, so the queries are the archived questions that have its ids")
	r.IDsAlone = true
	for _, decision := range decisions {
		duplicate, grade := decision.Duplicate.ID, 0
		if decision.Confirmed {
			grade = 1
		}
		r.label(r.query(duplicate, duplicate, ""), decision.Original.ID, grade, decision.Line)
	}
	r.findGroups(func(string) bool { return true })
	return nil
}
