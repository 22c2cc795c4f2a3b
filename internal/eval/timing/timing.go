// Package timing measures how long a scorer takes for a list of candidates, with and without its cache.
// match2 compare, match2 gpu and the benchmarks all time a scorer this way.
package timing

import (
	"context"
	"crypto/rand"
	"time"

	"match2/internal/eval/stats"
	"match2/reranker"
)

// ScoreFunc is a Scorer's Score.
type ScoreFunc func(context.Context, reranker.Request) (reranker.Result, error)

// Times are those of whole lists. Cached is zero for a model that caches nothing, or for a single query.
type Times struct{ Uncached, Cached stats.Latency }

// Lists scores each list for a new tenant, for which nothing is cached. Then it scores the same candidates for the
// next list's query, because an engine also caches queries, and a real one is seldom repeated.
func Lists(ctx context.Context, score ScoreFunc, lists []reranker.Request) (Times, error) {
	var uncached, cached []float64
	caches := true
	for i, request := range lists {
		request.Tenant = rand.Text()
		started := time.Now()
		if _, err := score(ctx, request); err != nil {
			return Times{}, err
		}
		uncached = append(uncached, MillisecondsSince(started))

		next := lists[(i+1)%len(lists)].Query
		if !caches || next == request.Query {
			continue
		}
		request.Query = next
		started = time.Now()
		result, err := score(ctx, request)
		if err != nil {
			return Times{}, err
		}
		caches = result.Stats.CachedTexts > 0
		if caches {
			cached = append(cached, MillisecondsSince(started))
		}
	}
	return Times{stats.LatencyOf(uncached), stats.LatencyOf(cached)}, nil
}

// MillisecondsSince is time.Since in the unit of stats.Latency.
func MillisecondsSince(start time.Time) float64 {
	return float64(time.Since(start)) / float64(time.Millisecond)
}
