package online

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/google/uuid"

	"match2/internal/dataset/archive"
	"match2/internal/dataset/labels"
	"match2/internal/dataset/table"
	"match2/internal/render"
	"match2/internal/weaviate/importer"
)

var (
	badOutcome      = render.Reason{Code: "bad_outcome", Message: "a row of outcomes that could not be read"}
	repeatedOutcome = render.Reason{
		Code: "repeated_outcome", Message: "a row of outcomes that repeats another; it counts once", Expected: true,
	}
	nothingChosen = render.Reason{
		Code: "nothing_chosen", Message: "a row of outcomes without a result, so none was chosen", Expected: true,
	}
	unknownQuery = render.Reason{Code: "unknown_query", Message: "an outcome whose query id is not in the log"}
	notShown     = render.Reason{Code: "not_shown", Message: "an outcome on a result that its query did not return"}
)

func (o Options) columns() []table.Column {
	return []table.Column{
		{Key: "query", Chosen: o.QueryColumn, Flag: "--query-column", Required: true,
			Names: "query_id qid search_id request_id"},
		{Key: "result", Chosen: o.ResultColumn, Flag: "--result-column", Required: true, Names: "result_id " +
			"clicked_id accepted_id duplicate_id duplicate_of object_id doc_id question_id source_id uuid id _id"},
		{Key: "outcome", Chosen: o.OutcomeColumn, Flag: "--outcome-column",
			Names: "clicked click accepted is_duplicate outcome label"},
	}
}

// outcome is a result that a user chose: clicked, or accepted as a duplicate.
type outcome struct {
	line          int
	query, result string // as written
	uuids         []string
	logged, shown bool
}

func (j *joiner) readOutcomes(ctx context.Context) error {
	if j.Outcomes == "" {
		return nil
	}
	file, err := os.Open(j.Outcomes)
	if err != nil {
		return errors.Unwrap(err) // The caller adds the path.
	}
	defer func() { _ = file.Close() }()
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() && info.Size() == 0 {
		return nil // Nobody has clicked yet.
	}
	source, err := table.Open(file, table.Options{Columns: j.columns(), Encoding: j.Encoding})
	if err != nil {
		return err
	}
	defer source.Close()
	if j.OnNote != nil {
		j.OnNote(j.Outcomes + ": " + source.Describe(""))
	}
	var rows []table.Row
	// In a file that marks its rows, an empty mark is a result that was shown and not chosen.
	marked := j.OutcomeColumn != ""
	for row, err := range source.Rows {
		if table.IsRowError(err) {
			j.report.Problems.Add(badOutcome, "%v", err)
		} else if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		} else {
			rows, marked = append(rows, row), marked || row.Text("outcome") != ""
		}
	}
	for _, row := range rows {
		if err := j.addOutcome(row, marked); err != nil {
			j.report.Problems.Add(badOutcome, "line %d: %v", row.Line, err)
		}
	}
	if bad := j.report.Problems.Of(badOutcome); len(j.outcomes) == 0 && bad.Count > 0 {
		return fmt.Errorf("no row can be used: %s", bad.Examples())
	}
	return nil
}

func (j *joiner) addOutcome(row table.Row, marked bool) error {
	if grade, err := labels.ParseGrade(cmp.Or(row.Text("outcome"), "no")); marked && grade == 0 {
		return err
	}
	query := queryKey(row.Text("query"))
	switch noResult := archive.ParseID(row.Text("result")) == ""; {
	case query == "" || noResult && marked:
		return errors.New("it needs both a query's id and a result's id")
	case noResult:
		j.report.Problems.Add(nothingChosen, "line %d: %s", row.Line, query)
		return nil
	}
	for _, result := range row.List("result") {
		if slices.ContainsFunc(j.outcomesOf[query], func(earlier *outcome) bool { return earlier.result == result }) {
			j.report.Problems.Add(repeatedOutcome, "line %d: query %s and %s", row.Line, query, result)
			continue
		}
		// An archive's own ids may be UUIDs too, so either reading may be the right one.
		uuids := []string{importer.QuestionUUID(j.IDPrefix + archive.ParseID(result)), queryKey(result)}
		added := &outcome{line: row.Line, query: query, result: result, uuids: uuids}
		j.outcomes, j.outcomesOf[query] = append(j.outcomes, added), append(j.outcomesOf[query], added)
	}
	return nil
}

// queryKey undoes the capitals that some databases give a UUID.
func queryKey(id string) string {
	if parsed, err := uuid.Parse(id); err == nil {
		return parsed.String()
	}
	return archive.ParseID(id)
}

// countOutcomes fails if there are some and none joins: a report of zeros would pass for a result.
func (j *joiner) countOutcomes() error {
	joined := 0
	for _, o := range j.outcomes {
		switch {
		case !o.logged:
			j.report.Problems.Add(unknownQuery, "line %d: %s", o.line, o.query)
		case !o.shown:
			j.report.Problems.Add(notShown, "line %d: %s of query %s", o.line, o.result, o.query)
		default:
			joined++
		}
	}
	if j.Outcomes != "" {
		j.report.Outcomes = &joined
	}
	if joined > 0 || len(j.outcomes) == 0 {
		return nil
	}
	if i := slices.IndexFunc(j.outcomes, func(o *outcome) bool { return o.logged }); i >= 0 {
		return fmt.Errorf("none of its results, such as %q, was returned by its query; "+
			"give UUIDs, or the imported ids with --id-prefix if any", j.outcomes[i].result)
	}
	return fmt.Errorf("none of its query ids, such as %q, is in the log; "+
		"they must be rerank's queryId, or what X-Match2-Query-Id sent", j.outcomes[0].query)
}
