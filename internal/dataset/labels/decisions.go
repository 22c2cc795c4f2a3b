package labels

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"match2/internal/dataset/archive"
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

const decisionNames = "decision verdict label is_duplicate"

// ErrNoDecisions is the error of a list of pairs that nobody has marked.
var ErrNoDecisions = errors.New("no pair is marked; write yes or no in the column \"decision\", and save the file")

// ErrUnclearDecisions is the error of a list that is marked, but not so that it can be used.
var ErrUnclearDecisions = errors.New("the marks are unclear")

// OpenPairs opens a list of pairs from match2 dedupe, as a spreadsheet has saved it.
func OpenPairs(source io.Reader, encoding string, needsDecisions bool) (*table.Table, error) {
	columns := []table.Column{{Key: "decision", Names: decisionNames, Required: needsDecisions}}
	for i, name := range strings.Fields("id duplicate_id original_id question duplicate_question score") {
		columns = append(columns, table.Column{Key: name, Names: name, Required: i < 2})
	}
	return table.Open(source, table.Options{Encoding: encoding, Columns: columns})
}

// ReadDecisions reads such a list, and passes over the pairs that are not marked. onBadRow is told of each row that is
// left out, and onNote of what was guessed.
func ReadDecisions(source io.Reader, encoding string, onBadRow func(error), onNote func(string)) ([]Decision, error) {
	rows, err := OpenPairs(source, encoding, true)
	if err != nil {
		return nil, err
	}
	var decisions []Decision
	byPair, contested, marked, guessed := map[[2]string]Decision{}, map[Decision]bool{}, false, false
	crossed := map[bool]int{} // A line that is confirmed with an x, and one that is confirmed otherwise.
	err = rows.Each(func(row table.Row) error {
		if row.Text("decision") == "" {
			return nil
		}
		d, err := decisionOf(row)
		if marked = true; d.Confirmed {
			crossed[strings.EqualFold(row.Text("decision"), "x")] = row.Line
			guessed = guessed || row.Text("original_id") == ""
		}
		a, b := d.Original.ID, d.Duplicate.ID
		switch earlier, repeated := byPair[[2]string{min(a, b), max(a, b)}]; {
		case err != nil:
		case !repeated:
			byPair[[2]string{min(a, b), max(a, b)}], decisions = d, append(decisions, d)
		case earlier.Confirmed != d.Confirmed || d.Confirmed && earlier.Original.ID != a:
			contested[earlier] = true
			err = fmt.Errorf("line %d decides differently on %q and %q; keep one of the two", earlier.Line, a, b)
		}
		return err
	}, onBadRow)
	switch decisions = slices.DeleteFunc(decisions, func(d Decision) bool { return contested[d] }); {
	case err != nil || !marked:
		return nil, cmp.Or(err, ErrNoDecisions)
	case len(crossed) == 2:
		return nil, fmt.Errorf("%w: line %d says yes, so the x on line %d may mean no; replace each x with yes or no",
			ErrUnclearDecisions, crossed[false], crossed[true])
	case len(decisions) == 0:
		return nil, fmt.Errorf("%w: no marked row can be used", ErrUnclearDecisions)
	case guessed: // In dedupe's plain CSV, id is the question that was searched for, which is more often the duplicate.
		onNote("where a row has no original_id, the question under id is taken for the original")
	}
	return decisions, nil
}

func decisionOf(row table.Row) (Decision, error) {
	grade, err := ParseGrade(strings.TrimRight(row.Text("decision"), ".!"))
	if err != nil || grade > 1 {
		return Decision{}, fmt.Errorf("the decision is %.40q; write yes or no, or leave it empty", row.Text("decision"))
	}
	d := Decision{
		Line: row.Line, Confirmed: grade == 1,
		Original:  Judged{idInCell(row.Text("id")), row.Text("question")},
		Duplicate: Judged{idInCell(row.Text("duplicate_id")), row.Text("duplicate_question")},
	}
	switch original := idInCell(row.Text("original_id")); {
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
	return archive.ParseID(cell)
}

// reviewed makes each duplicate a query.
func (r *reading) reviewed(file io.Reader, path string) error {
	decisions, err := ReadDecisions(file, r.options.Encoding, r.skip, func(string) {})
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
	r.noteLinks()
	return nil
}
