package online

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/google/uuid"

	"match2/internal/dataset/labels"
	"match2/internal/dataset/table"
	"match2/internal/render"
	"match2/internal/weaviate/importer"
)

var (
	badOutcome      = render.Reason{Code: "bad_outcome", Message: "a row of outcomes that could not be read"}
	repeatedOutcome = render.Reason{
		Code: "repeated_outcome", Message: "a row of outcomes that repeats an earlier one; it counts once",
		Expected: true,
	}
	nothingChosen = render.Reason{
		Code: "nothing_chosen", Message: "a row of outcomes without a result, taken to say that none was chosen",
		Expected: true,
	}
	unknownQuery = render.Reason{Code: "unknown_query", Message: "an outcome whose query id is not in the log"}
	notShown     = render.Reason{Code: "not_shown", Message: "an outcome on a result that its query did not return"}
)

// Columns are the user's names for the columns of outcomes. An empty one is found by its usual names.
type Columns struct{ Query, Result, Outcome string }

const (
	queryColumn = iota
	resultColumn
	outcomeColumn
)

func (c Columns) wanted() []table.Column {
	return []table.Column{
		queryColumn: {
			Chosen: c.Query, Flag: "--query-column", Required: true,
			Names: strings.Fields("query_id qid search_id request_id"),
		},
		resultColumn: {Chosen: c.Result, Flag: "--result-column", Required: true, Names: strings.Fields(
			"result_id clicked_id accepted_id duplicate_id duplicate_of object_id doc_id question_id " +
				"source_id uuid id")},
		outcomeColumn: {
			Chosen: c.Outcome, Flag: "--outcome-column",
			Names: strings.Fields("clicked click accepted is_duplicate outcome label"),
		},
	}
}

// outcome is a result that a user chose: clicked, or accepted as a duplicate.
type outcome struct {
	line          int
	query, result string // as written
	uuids         []string
	logged, shown bool
}

// outcomes are in the file's order, and by query id.
type outcomes struct {
	all     []*outcome
	byQuery map[string][]*outcome
}

func (j *joiner) readOutcomes(ctx context.Context) error {
	file, err := os.Open(j.options.Outcomes)
	if err != nil {
		return errors.Unwrap(err) // The caller adds the path.
	}
	defer func() { _ = file.Close() }()
	options := table.Options{Columns: j.options.Columns.wanted(), Encoding: j.options.Encoding}
	if j.options.OnNote != nil {
		options.OnNote = func(note string) { j.options.OnNote(j.options.Outcomes + ": " + note) }
	}
	var rows []table.Row
	for row, err := range table.Read(file, options) {
		if _, isRow := errors.AsType[*table.RowError](err); isRow {
			j.problems.Add(badOutcome, "%v", err)
		} else if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		} else {
			rows = append(rows, row)
		}
	}
	// In a file that marks its rows, an empty mark is a result that was shown and not chosen.
	marked := j.options.Columns.Outcome != "" || slices.ContainsFunc(rows, func(row table.Row) bool {
		return row.Text(outcomeColumn) != ""
	})
	for _, row := range rows {
		if err := j.addOutcome(row, marked); err != nil {
			j.problems.Add(badOutcome, "line %d: %v", row.Line, err)
		}
	}
	if bad := j.problems.Of(badOutcome); len(j.outcomes.all) == 0 && bad.Count > 0 {
		return fmt.Errorf("no row can be used: %s", bad.Examples())
	}
	return nil
}

func (j *joiner) addOutcome(row table.Row, marked bool) error {
	if grade, err := labels.ParseGrade(cmp.Or(row.Text(outcomeColumn), "no")); marked && grade == 0 {
		return err
	}
	query := queryKey(row.Text(queryColumn))
	switch noResult := labels.ParseID(row.Text(resultColumn)) == ""; {
	case query == "" || noResult && marked:
		return errors.New("it needs both a query's id and a result's id")
	case noResult:
		j.problems.Add(nothingChosen, "line %d: %s", row.Line, query)
		return nil
	}
	for _, result := range row.List(resultColumn) {
		// An archive's own ids may be UUIDs too, so either reading may be the right one.
		uuids := []string{importer.QuestionUUID(j.options.IDPrefix + labels.ParseID(result))}
		if parsed, err := uuid.Parse(result); err == nil {
			uuids = append(uuids, parsed.String())
		}
		repeats := func(earlier *outcome) bool { return earlier.result == result }
		if slices.ContainsFunc(j.outcomes.byQuery[query], repeats) {
			j.problems.Add(repeatedOutcome, "line %d: query %s and %s", row.Line, query, result)
			continue
		}
		added := &outcome{line: row.Line, query: query, result: result, uuids: uuids}
		j.outcomes.all = append(j.outcomes.all, added)
		j.outcomes.byQuery[query] = append(j.outcomes.byQuery[query], added)
	}
	return nil
}

// queryKey undoes the capitals that some databases give a UUID.
func queryKey(id string) string {
	if parsed, err := uuid.Parse(id); err == nil {
		return parsed.String()
	}
	return labels.ParseID(id)
}

// countUnjoined fails if nothing joins: a report of zeros would pass for a result.
func (j *joiner) countUnjoined() error {
	var logged *outcome
	joined := false
	for _, o := range j.outcomes.all {
		switch {
		case !o.logged:
			j.problems.Add(unknownQuery, "line %d: %s", o.line, o.query)
		case !o.shown:
			j.problems.Add(notShown, "line %d: %s of query %s", o.line, o.result, o.query)
			logged = cmp.Or(logged, o)
		default:
			joined = true
		}
	}
	switch {
	case joined || len(j.outcomes.all) == 0:
		return nil
	case logged != nil:
		return fmt.Errorf("none of its results, such as %q, was returned by its query; "+
			"give UUIDs, or the imported ids with --id-prefix if any", logged.result)
	}
	return fmt.Errorf("none of its query ids, such as %q, is in the log; "+
		"they must be rerank's queryId, or what X-Match2-Query-Id sent", j.outcomes.all[0].query)
}
