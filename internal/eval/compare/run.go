package compare

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"match2/internal/dataset/labels"
	"match2/internal/eval/stats"
	"match2/internal/eval/timing"
	"match2/internal/render"
	"match2/reranker"
)

// giveUpAfter is how many failures in a row end an arm, or the searching.
const giveUpAfter = 5

// Keys of ArmReport.Latency.
const (
	uncached = "uncached" // no candidate was encoded before
	cached   = "cached"   // all were
	served   = "served"   // by Weaviate or a service, whose caches cannot be seen
)

var (
	failedArm    = render.Reason{Code: "failed_arm", Message: "an arm that could not be reached, or failed too often"}
	failedQuery  = render.Reason{Code: "failed_query", Message: "a query that an arm failed on; no arm counts it"}
	failedSearch = render.Reason{Code: "failed_search", Message: "a query that Weaviate did not answer"}
)

// Experiment is what to compare.
type Experiment struct {
	Source string // of the queries, for the report's heading
	Set    labels.Set
	Arms   []Arm // The first is compared with each of the others.
	// Search finds a query's candidates. It is nil if they are fixed.
	Search func(ctx context.Context, query labels.Query) ([]labels.Candidate, error)
	// A bot's threshold must give Precision while at least the share WithoutDuplicate of its queries has no duplicate.
	Precision, WithoutDuplicate float64
	ShareIsGiven                bool // WithoutDuplicate is the user's own figure, not the default.
	// OnProgress, if set, gets the number of queries that are done.
	OnProgress func(done int)
}

// Run scores every query with every arm, one call at a time so that no time includes another's work.
func (e Experiment) Run(ctx context.Context) (*Report, error) {
	r := &Report{
		Format: Format, Source: e.Source, WantedPrecision: e.Precision, ofPairs: e.Set.Pairs,
		Problems: append(render.Tally{}, e.Set.Problems...),
	}
	for _, arm := range e.Arms {
		r.Arms = append(r.Arms, &ArmReport{Arm: arm, failures: map[string]error{}, samples: map[string]stats.Sample{}})
	}
	// Failures may leave no arm, or only the order of the search.
	hasArms := func() bool {
		return len(r.Arms) == len(e.Arms) ||
			slices.ContainsFunc(r.Arms, func(a *ArmReport) bool { return a.Score != nil })
	}
	var searchTimes []float64
	var searchError error
	failedSearches := 0
	for done, query := range e.Set.Queries {
		if ctx.Err() != nil || !hasArms() {
			break
		}
		started := time.Now()
		if e.Search != nil && failedSearches < giveUpAfter {
			query.Candidates, searchError = e.Search(ctx, query)
		}
		if searchError != nil {
			failedSearches++
			r.Problems.Add(failedSearch, "%s: %v", query.ID, searchError)
			continue
		}
		failedSearches, searchTimes = 0, append(searchTimes, timing.MillisecondsSince(started))
		r.score(ctx, query)
		if e.OnProgress != nil {
			e.OnProgress(done + 1)
		}
	}
	r.keepCommonQueries()
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case len(searchTimes) == 0 && searchError != nil:
		return nil, searchError
	case !hasArms() || len(r.Queries) == 0:
		return nil, fmt.Errorf("there is nothing to compare: %s%s",
			r.Problems.Of(failedArm).Examples(), r.Problems.Of(failedQuery).Examples())
	case e.Search != nil:
		r.SearchLatency = stats.LatencyOf(searchTimes)
	}
	r.measure(ctx, e)
	return r, ctx.Err()
}

func (r *Report) score(ctx context.Context, query labels.Query) {
	query.Grades = withRepeats(query)
	q := QueryReport{
		ID: query.ID, Text: query.Text, Duplicates: query.Duplicates(), grades: query.Grades,
		Candidates: []string{}, Scores: map[string][]float64{},
	}
	for _, candidate := range query.Candidates {
		q.Candidates = append(q.Candidates, candidate.ID)
		q.documents = append(q.documents, candidate.Document())
	}
	q.documents = reranker.ScoredFor(q.Text, q.documents)
	for _, arm := range r.Arms {
		if scores, err := arm.score(ctx, q); err != nil {
			arm.failures[q.ID] = err
			arm.inRow++
		} else {
			q.Scores[arm.Name], arm.inRow = scores, 0
		}
	}
	r.Queries = append(r.Queries, q)
	r.dropArms(func(arm *ArmReport) bool { return arm.inRow == giveUpAfter })
}

func (r *Report) dropArms(failed func(*ArmReport) bool) {
	r.Arms = slices.DeleteFunc(r.Arms, func(arm *ArmReport) bool {
		if !failed(arm) {
			return false
		}
		r.Problems.Add(failedArm, "%s, on %d of %d queries: %v", arm.Name, len(arm.failures), len(r.Queries),
			arm.failures[slices.Max(slices.Collect(maps.Keys(arm.failures)))])
		return true
	})
}

// keepCommonQueries makes the comparison a paired one. An arm that failed on most queries is dropped.
func (r *Report) keepCommonQueries() {
	r.dropArms(func(arm *ArmReport) bool { return 2*len(arm.failures) > len(r.Queries) })
	r.Queries = slices.DeleteFunc(r.Queries, func(query QueryReport) bool {
		i := slices.IndexFunc(r.Arms, func(arm *ArmReport) bool { return arm.failures[query.ID] != nil })
		if i >= 0 {
			r.Problems.Add(failedQuery, "%s (%s: %v)", query.ID, r.Arms[i].Name, r.Arms[i].failures[query.ID])
		}
		return i >= 0
	})
}

// score gives each candidate one score over its answers and wordings, as a rerank does.
func (a *ArmReport) score(ctx context.Context, q QueryReport) ([]float64, error) {
	best := make([]float64, len(q.documents))
	if a.Score == nil || len(best) == 0 {
		for i := range best {
			best[i] = 1 / float64(i+1)
		}
		return best, nil
	}
	started := time.Now()
	result, err := a.Score(ctx, q.request())
	if err != nil {
		return nil, err
	}
	a.times = append(a.times, timing.MillisecondsSince(started))
	for i, document := range q.documents {
		scores := result.Scores[:len(document.Candidates())]
		result.Scores, best[i] = result.Scores[len(scores):], math.Inf(-1)
		for _, score := range scores {
			if a.Threshold != nil && (score.Value < 0 || score.Value > 1) {
				return nil, errors.New("its scores are no probabilities; leave out scores=probabilities")
			}
			best[i] = max(best[i], score.Value)
		}
		// The soft mean over wordings is one of logits, so scores that are no probabilities keep their highest.
		if a.Threshold != nil {
			best[i] = document.Reduce(scores).Score
		}
	}
	reranker.PreferAnswered(q.documents, best)
	return best, nil
}

func (q QueryReport) request() reranker.Request {
	return reranker.Request{Query: q.Text, Candidates: reranker.CandidatesOf(q.documents)}
}

// measureLatency times a local arm anew, on a tenth of the queries, from 2 to 20. Queries share candidates, so the
// calls whose scores count are mostly neither cached nor uncached.
func (a *ArmReport) measureLatency(ctx context.Context, queries []QueryReport) {
	a.Latency = map[string]stats.Latency{served: stats.LatencyOf(a.times)}
	if a.Local {
		var lists []reranker.Request
		for _, query := range queries {
			if len(query.documents) > 0 && len(lists) < min(max(len(queries)/10, 2), 20) {
				lists = append(lists, query.request())
			}
		}
		times, _ := timing.Lists(ctx, a.Score, lists) // A failure costs the times, but no scores.
		a.Latency = map[string]stats.Latency{uncached: times.Uncached, cached: times.Cached}
	}
	maps.DeleteFunc(a.Latency, func(_ string, times stats.Latency) bool { return times.Calls == 0 })
}
