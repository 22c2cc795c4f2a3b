package online

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"time"
	"unique"

	"match2/internal/dataset/textfile"
	"match2/internal/render"
	"match2/internal/serving/exposure"
)

// comparedResults is how deep a shadow's ranking is compared with the one shown.
const comparedResults = 5

var (
	badRecord      = render.Reason{Code: "bad_record", Message: "a line of the log that could not be read"}
	repeatedRecord = render.Reason{
		Code: "repeated_record", Message: "a line of the log that repeats another, or has another user's query id",
	}
)

// ranking is what a report needs of a query. It is small, because a log may hold millions.
type ranking struct {
	model, unit  string
	time         time.Time
	milliseconds float64
	top          []unique.Handle[string] // the first ids
	chosenRank   int                     // of the highest result that the user chose; 0 for none
	fallback     bool
	searchOrder  bool // by its arm's design
}

func (r *ranking) reciprocalRank() float64 {
	if r.chosenRank == 0 {
		return 0
	}
	return 1 / float64(r.chosenRank)
}

// request distinguishes the reranks of one caller's id, which may search several collections.
type request struct{ collection, tenant, queryID string }

func (j *joiner) readLog(ctx context.Context, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return errors.Unwrap(err) // The caller adds the path.
	}
	defer func() { _ = file.Close() }()
	content, _, err := textfile.Decode(file, "utf-8") // Naming it lets a damaged line cost only itself.
	for number := 1; err == nil; number++ {
		var line []byte
		line, err = content.ReadBytes('\n')
		if len(bytes.TrimSpace(line)) > 0 {
			err = cmp.Or(j.addLine(line, path, number), ctx.Err(), err)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func (j *joiner) addLine(line []byte, path string, number int) error {
	var record exposure.Record
	err := json.Unmarshal(line, &record)
	if record.Format > exposure.Format {
		return fmt.Errorf("line %d has format %d, and this match2 reads up to %d; use a newer one",
			number, record.Format, exposure.Format)
	}
	if err = cmp.Or(err, check(record)); err != nil {
		j.report.Problems.Add(badRecord, "%s: line %d: %v", path, number, err)
		return nil
	}
	key, known := request{record.Collection, record.Tenant, queryKey(record.QueryID)}, j.shown
	if record.Shadow {
		known = j.shadows
	}
	switch query := known[key]; {
	case query == nil:
		known[key] = &ranking{unit: record.Unit, time: record.Time}
		if !record.Shadow {
			j.report.groupOf(record).add(record, known[key])
		}
	case query.unit != record.Unit || query.time.Equal(record.Time):
		j.report.Problems.Add(repeatedRecord, "%s: line %d: %s", path, number, record.QueryID)
		return nil
	}
	known[key].add(record, j.outcomesOf[key.queryID])
	return nil
}

func check(record exposure.Record) error {
	if record.Format < 1 || record.QueryID == "" || record.Collection == "" {
		return errors.New("it lacks the format, queryId or collection of an exposure record")
	}
	sum := 0.0
	for _, share := range record.Shares {
		sum += math.Abs(share)
	}
	_, listed := record.Shares[record.Arm]
	if record.Experiment != "" && (!listed || record.Unit == "" || math.Abs(sum-1) > 1e-3) {
		return errors.New("it names an experiment, but lacks its unit, or shares that list its arm and add up to 1")
	}
	return nil
}

// add takes one of the query's records. A box that searches while someone types has several for one question.
// A choice counts from any of them, and all else is the latest's.
func (r *ranking) add(record exposure.Record, chosen []*outcome) {
	for _, o := range chosen {
		rank := 1 + slices.IndexFunc(record.Results, func(result exposure.Result) bool {
			return slices.Contains(o.uuids, result.ID)
		})
		if rank > 0 {
			r.chosenRank = min(rank, cmp.Or(r.chosenRank, rank))
		}
		if !record.Shadow {
			o.logged, o.shown = true, o.shown || rank > 0
		}
	}
	if record.Time.Before(r.time) {
		return
	}
	r.model, r.time, r.milliseconds, r.searchOrder = record.Model, record.Time, record.Milliseconds, record.SearchOrder
	r.fallback = len(record.Results) > 0 && record.Results[0].Score == exposure.FallbackScore && !record.SearchOrder
	r.top = nil
	for _, result := range record.Results[:min(len(record.Results), comparedResults)] {
		r.top = append(r.top, unique.Make(result.ID))
	}
}
