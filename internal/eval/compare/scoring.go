package compare

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"match2/internal/eval/stats"
	"match2/internal/eval/timing"
	"match2/reranker"
)

// Keys of ArmReport.Latency.
const (
	uncached = "uncached" // no candidate was encoded before
	cached   = "cached"   // all were
	served   = "served"   // by Weaviate or a service, whose caches cannot be seen
)

// runningArm is an arm during a run.
type runningArm struct {
	Arm
	times       []float64 // of the calls whose scores count
	failures    []failure
	failedInRow int
}

type failure struct {
	query string
	err   error
}

// score gives each document one score over its answers and wordings, as a rerank does.
func (a *runningArm) score(ctx context.Context, query string, documents []reranker.Document) ([]float64, error) {
	best := make([]float64, len(documents))
	if a.Score == nil || len(documents) == 0 {
		for i := range best {
			best[i] = 1 / float64(i+1)
		}
		return best, nil
	}
	scores, err := a.call(ctx, query, reranker.CandidatesOf(documents))
	if err != nil {
		return nil, err
	}
	for i, document := range documents {
		tried := len(document.Candidates())
		// The soft mean over wordings is one of logits, so scores that are no probabilities keep their highest.
		if len(document.Wordings) > 0 && a.Threshold != nil {
			best[i] = document.Reduce(scores[:tried]).Score
		} else {
			best[i] = slices.MaxFunc(scores[:tried], byValue).Value
		}
		scores = scores[tried:]
	}
	return best, nil
}

func byValue(a, b reranker.Score) int { return cmp.Compare(a.Value, b.Value) }

func (a *runningArm) call(
	ctx context.Context, query string, candidates []reranker.Candidate,
) ([]reranker.Score, error) {
	started := time.Now()
	result, err := a.Score(ctx, reranker.Request{Query: query, Candidates: candidates})
	if err != nil {
		return nil, err
	}
	a.times = append(a.times, timing.MillisecondsSince(started))
	if len(result.Scores) != len(candidates) {
		return nil, fmt.Errorf("it gave %d scores for %d candidates", len(result.Scores), len(candidates))
	}
	for _, score := range result.Scores {
		switch {
		case math.IsNaN(score.Value) || math.IsInf(score.Value, 0):
			return nil, fmt.Errorf("it gave the score %v", score.Value)
		case a.Threshold != nil && (score.Value < 0 || score.Value > 1):
			return nil, fmt.Errorf("its score %v is no probability; leave out scores=probabilities", score.Value)
		}
	}
	return result.Scores, nil
}

// latency times a local arm anew, on a tenth of the queries, from 2 to 20. Queries share candidates, so the calls whose
// scores count are mostly neither cached nor uncached.
func (a *runningArm) latency(ctx context.Context, queries []scoredQuery) map[string]stats.Latency {
	latency := map[string]stats.Latency{served: stats.LatencyOf(a.times)}
	if a.Local {
		var lists []reranker.Request
		for _, query := range queries {
			candidates := reranker.CandidatesOf(query.documents)
			if len(candidates) > 0 && len(lists) < min(max(len(queries)/10, 2), 20) {
				lists = append(lists, reranker.Request{Query: query.Text, Candidates: candidates})
			}
		}
		times, _ := timing.Lists(ctx, a.Score, lists) // A failure costs the times, but no scores.
		latency = map[string]stats.Latency{uncached: times.Uncached, cached: times.Cached}
	}
	maps.DeleteFunc(latency, func(_ string, times stats.Latency) bool { return times.Calls == 0 })
	return latency
}
