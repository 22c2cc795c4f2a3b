package compare

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"match2/internal/eval/stats"
	"match2/reranker"
)

// Keys of ArmReport.Latency.
const (
	uncached = "uncached" // no candidate was encoded before
	cached   = "cached"   // all were
	served   = "served"   // by Weaviate or a service, whose caches cannot be seen
	// repeated is no key: the query was kept too, which a new one never is.
	repeated = "repeated"
)

// extraUncachedCalls bounds the work that is done only to time it: for a tenth of the queries, from 2 to 20.
func extraUncachedCalls(queries int) int { return min(max(queries/10, 2), 20) }

// timedArm is an arm during a run.
type timedArm struct {
	Arm
	times       map[string][]float64
	extraCalls  int  // that may still be made with unseen texts
	paddings    *int // used so far by any arm, as arms may share a cache
	place       int  // among the arms
	neverCached bool // a cross-encoder, or a joint model, which reads each answer again with the query
	failures    []failure
	failedInRow int
}

type failure struct {
	query string
	err   error
}

// score gives each document one score over its answers and wordings, as a rerank does.
func (a *timedArm) score(ctx context.Context, query string, documents []reranker.Document) ([]float64, error) {
	best := make([]float64, len(documents))
	if a.Score == nil || len(documents) == 0 {
		for i := range best {
			best[i] = 1 / float64(i+1)
		}
		return best, nil
	}
	scores, err := a.scoreAndTime(ctx, query, reranker.CandidatesOf(documents))
	if err != nil {
		return nil, err
	}
	for i, document := range documents {
		tried := max(1, len(document.Answers)) * (1 + len(document.ScoredWordings()))
		best[i] = slices.Max(scores[:tried])
		// The soft mean over wordings is one of logits, so scores that are no probabilities keep their highest.
		if len(document.Wordings) > 0 && a.Threshold != nil {
			ranking, err := reranker.Rank(ctx, knownScores{values: scores[:tried]}, reranker.Query{Text: query}, documents[i:i+1])
			if err != nil {
				return nil, err
			}
			best[i] = ranking.Results[0].Score
		}
		scores = scores[tried:]
	}
	return best, nil
}

// knownScores lets reranker.Rank combine scores that an arm has given.
type knownScores struct {
	reranker.Scorer
	values []float64
}

func (k knownScores) Score(context.Context, reranker.Request) (result reranker.Result, _ error) {
	for _, value := range k.values {
		result.Scores = append(result.Scores, reranker.Score{Value: value, AnswerUsed: true})
	}
	return result, nil
}

// scoreAndTime also times the arm with an empty cache and with a full one. The call that counts is often
// neither, as queries share candidates.
func (a *timedArm) scoreAndTime(ctx context.Context, query string, candidates []reranker.Candidate) ([]float64, error) {
	result, state, err := a.call(ctx, query, candidates)
	if err != nil {
		return nil, err
	}
	// These calls are only for their times: one that fails costs a measurement, not a query.
	// An engine keeps recent queries too, so each call of each arm pads the query in its own way.
	padded := func(call int) string { return strings.Repeat(" ", 2*a.place+call) + query }
	if state != served && state != uncached && a.extraCalls > 0 {
		a.extraCalls--
		*a.paddings++
		_, _, _ = a.call(ctx, padded(1), unseen(candidates, *a.paddings))
	}
	if state != served && state != cached && !a.neverCached {
		_, again, err := a.call(ctx, padded(2), candidates)
		a.neverCached = err == nil && again != cached && again != repeated
	}
	return a.checked(result, len(candidates))
}

// call keeps its time unless the candidates were partly cached, for which the state is empty.
func (a *timedArm) call(ctx context.Context, query string, candidates []reranker.Candidate) (result reranker.Result, state string, err error) {
	started := time.Now()
	result, err = a.Score(ctx, query, candidates)
	switch {
	case err != nil:
		return result, "", err
	case result.Stats.EncodedTexts == 0:
		state = served
	case result.Stats.CachedTexts == 0:
		state = uncached
	case result.Stats.EncodedTexts == 1 && result.Stats.Tokens == 0:
		return result, repeated, nil
	case result.Stats.EncodedTexts == 1: // The query.
		state = cached
	default:
		return result, "", nil
	}
	a.times[state] = append(a.times[state], millisecondsSince(started))
	return result, state, nil
}

// unseen gives the texts leading spaces, which make new cache keys of the same tokens.
func unseen(candidates []reranker.Candidate, spaces int) []reranker.Candidate {
	padding, padded := strings.Repeat(" ", spaces), slices.Clone(candidates)
	for i := range padded {
		padded[i].Question = padding + padded[i].Question
		if padded[i].WordingOf != "" {
			padded[i].WordingOf = padding + padded[i].WordingOf
		}
		if padded[i].Answer != "" {
			padded[i].Answer = padding + padded[i].Answer
		}
	}
	return padded
}

func (a *timedArm) checked(result reranker.Result, candidates int) ([]float64, error) {
	if len(result.Scores) != candidates {
		return nil, fmt.Errorf("it gave %d scores for %d candidates", len(result.Scores), candidates)
	}
	scores := make([]float64, candidates)
	for i, score := range result.Scores {
		switch scores[i] = score.Value; {
		case math.IsNaN(score.Value) || math.IsInf(score.Value, 0):
			return nil, fmt.Errorf("it gave the score %v", score.Value)
		case a.Threshold != nil && (score.Value < 0 || score.Value > 1):
			return nil, fmt.Errorf("its score %v is no probability; leave out scores=probabilities", score.Value)
		}
	}
	return scores, nil
}

func (a *timedArm) latency() map[string]stats.Latency {
	latency := map[string]stats.Latency{}
	for state, times := range a.times {
		latency[state] = stats.LatencyOf(times)
	}
	return latency
}

func millisecondsSince(start time.Time) float64 {
	return float64(time.Since(start)) / float64(time.Millisecond)
}
