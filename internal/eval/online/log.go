package online

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"math"
	"os"
	"slices"

	"match2/internal/dataset/textfile"
	"match2/internal/render"
	"match2/internal/serving/exposure"
)

// comparedResults is how deep a shadow's ranking is compared with the one shown.
const comparedResults = 5

var (
	badRecord      = render.Reason{Code: "bad_record", Message: "a line of the log that could not be read"}
	repeatedRecord = render.Reason{
		Code: "repeated_record", Message: "a line of the log with the query id of an earlier one, which was kept",
	}
)

// ranking is what a report needs of a record. It is small, because a log may hold millions.
type ranking struct {
	model        string
	milliseconds float64
	top          []uint64 // hashes of the first ids
	chosenRank   int      // of the first result that the user chose; 0 for none
	fallback     bool
	searchOrder  bool // by its arm's design
	unit         string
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
	if err != nil {
		return err
	}
	for number := 1; ctx.Err() == nil; number++ {
		line, err := content.ReadBytes('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if len(bytes.TrimSpace(line)) > 0 {
			if err := j.addLine(line, path, number); err != nil {
				return err
			}
		}
		if err != nil {
			break
		}
	}
	return ctx.Err()
}

func (j *joiner) addLine(line []byte, path string, number int) error {
	var record exposure.Record
	err := json.Unmarshal(line, &record)
	if record.Format > exposure.Format {
		return fmt.Errorf("line %d has format %d, and this match2 reads up to %d; use a newer one", number,
			record.Format, exposure.Format)
	}
	if err == nil {
		err = check(record)
	}
	if err != nil {
		j.problems.Add(badRecord, "%s: line %d: %v", path, number, err)
		return nil
	}
	key, known := request{record.Collection, record.Tenant, queryKey(record.QueryID)}, j.shown
	if record.Shadow {
		known = j.shadows
	}
	if known[key] != nil {
		j.problems.Add(repeatedRecord, "%s: line %d: %s", path, number, record.QueryID)
		return nil
	}
	known[key] = j.rankingOf(record, j.outcomes.byQuery[key.queryID])
	if record.Shadow {
		j.shadowOrder = append(j.shadowOrder, key)
	} else {
		j.groupOf(record).add(record, known[key])
	}
	return nil
}

func check(record exposure.Record) error {
	if record.Format < 1 || record.QueryID == "" || record.Collection == "" {
		return errors.New("it lacks the format, queryId or collection of an exposure record")
	}
	if record.Experiment == "" {
		return nil
	}
	sum := 0.0
	for _, share := range record.Shares {
		sum += math.Abs(share)
	}
	if _, listed := record.Shares[record.Arm]; !listed || record.Unit == "" || math.Abs(sum-1) > 1e-3 {
		return errors.New("it names an experiment, but lacks its unit, or shares that list its arm and add up to 1")
	}
	return nil
}

func (j *joiner) rankingOf(record exposure.Record, chosen []*outcome) *ranking {
	r := &ranking{
		model: record.Model, milliseconds: record.Milliseconds, unit: record.Unit, searchOrder: record.SearchOrder,
	}
	for i, result := range record.Results {
		if i < comparedResults {
			r.top = append(r.top, maphash.String(j.seed, result.ID))
		}
		r.fallback = r.fallback || result.Score == exposure.FallbackScore && !record.SearchOrder
		for _, o := range chosen {
			if slices.Contains(o.uuids, result.ID) {
				o.shown = o.shown || !record.Shadow
				if r.chosenRank == 0 {
					r.chosenRank = i + 1
				}
			}
		}
	}
	for _, o := range chosen {
		o.logged = o.logged || !record.Shadow
	}
	return r
}
