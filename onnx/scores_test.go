package onnx_test

import (
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/onnx"
	"match2/reranker"
	"match2/tools/testenv"
)

func TestScoresEqualPyTorchAloneAndInAnyBatch(t *testing.T) {
	testenv.Slow(t)
	config := inPrecision(t, "fp32")
	config.CacheBytes = 0
	engine, list := open(t, config), candidates(t, 20)
	requests := []reranker.Request{
		{Query: query, Candidates: list},
		{Query: "job", Candidates: list[:5]},
		{Query: strings.Repeat("my job stops at logout ", 40), Candidates: list[:5]},
	}
	var given []map[string]any
	for _, request := range requests {
		given = append(given, map[string]any{"query": request.Query, "candidates": request.Candidates})
	}
	reference := testenv.Reference[[][][]float64](t, given, "scores", testenv.Path(t, "models/match2"),
		testenv.Path(t, "models/cross-encoder"))
	for m, model := range models {
		for r, request := range requests {
			for _, size := range []int{1, 3, len(list)} {
				var scores []float64
				for batch := range slices.Chunk(request.Candidates, size) {
					part, _ := score(t, engine, reranker.Request{Model: model, Query: request.Query, Candidates: batch})
					scores = append(scores, part...)
				}
				// Relative, because most of the cross-encoder's scores are themselves under 1e-4.
				// Match² rounds its vectors to bytes, and a value on the edge may round the other way.
				tolerance := map[bool]float64{true: 1e-3, false: 1e-4}[model == reranker.DefaultModel]
				assert.InEpsilonSlice(t, reference[m][r], scores, tolerance, "%s, request %d, batches of %d", model, r,
					size)
			}
		}
	}
}

func TestACachedScoreEqualsAnUncachedOne(t *testing.T) {
	engine, request := open(t, fetched(t)), reranker.Request{Query: query, Candidates: candidates(t, 20)}
	cold, coldStats := score(t, engine, request)
	warm, warmStats := score(t, engine, request)
	assert.Equal(t, cold, warm)
	assert.Zero(t, coldStats.CachedTexts)
	assert.Equal(t, 1, warmStats.EncodedTexts, "only the query")
	assert.Equal(t, []int{2, 2}, []int{coldStats.CutTexts, warmStats.CutTexts})

	request.Candidates[0].Answer = "Bake it for an hour."
	edited, stats := score(t, engine, request)
	assert.Equal(t, 2, stats.EncodedTexts)
	assert.NotEqual(t, warm[0], edited[0])
}

func TestConcurrentRequestsOnATinyCache(t *testing.T) {
	config := fetched(t)
	config.CacheBytes = 16 << 10
	engine, list := open(t, config), candidates(t, 16)
	expected, _ := score(t, engine, reranker.Request{Query: query, Candidates: list})
	var clients sync.WaitGroup
	for i := range 8 {
		clients.Go(func() {
			scores, _ := score(t, engine, reranker.Request{Query: query, Candidates: list[i : i+8], Background: i == 0})
			assert.InDeltaSlice(t, expected[i:i+8], scores, 1e-5)
		})
	}
	clients.Wait()
	assert.LessOrEqual(t, onnx.BytesInMemory(engine), config.CacheBytes)
}

// In any order of the clients, a text is either running, and so waited for, or cached.
func TestConcurrentMissesShareOneEncoding(t *testing.T) {
	const clients, count = 4, 6
	config := fetched(t)
	config.Threads, config.CacheBytes = clients, 64<<20
	engine, request := open(t, config), reranker.Request{Query: query, Candidates: numbered(count, 50)}
	var running sync.WaitGroup
	var encoded atomic.Int64
	for range clients {
		running.Go(func() {
			_, stats := score(t, engine, request)
			encoded.Add(int64(stats.Tokens))
		})
	}
	running.Wait()
	request.Tenant = "one with nothing cached"
	_, all := score(t, engine, request)
	assert.EqualValues(t, all.Tokens, encoded.Load(), "the query and each text once")
}

func TestAQueryCanBeEncodedAhead(t *testing.T) {
	engine, request := open(t, fetched(t)), reranker.Request{Query: "How can a job outlive my login?",
		Candidates: candidates(t, 2)}
	score(t, engine, reranker.Request{Query: query, Candidates: request.Candidates})
	_, ahead := score(t, engine, reranker.Request{Query: request.Query})
	require.Positive(t, ahead.Tokens)
	scores, stats := score(t, engine, request)
	assert.Zero(t, stats.Tokens)

	_, other := score(t, engine, reranker.Request{Query: request.Query, Tenant: "another"})
	assert.Equal(t, ahead.Tokens, other.Tokens, "a tenant must not learn what another asked")
	request.Tenant = "a third"
	atOnce, _ := score(t, engine, request)
	assert.Equal(t, atOnce, scores)
}

func TestRequestsThatCannotBeScored(t *testing.T) {
	engine, list := open(t, fetched(t)), candidates(t, 4)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, model := range models {
		for _, empty := range []string{"", " \n", "\u200b"} {
			_, err := engine.Score(t.Context(), reranker.Request{Model: model, Query: empty, Candidates: list})
			assert.ErrorIs(t, err, reranker.ErrInvalid)
		}
		_, err := engine.Score(cancelled, reranker.Request{Model: model, Query: query, Candidates: list})
		assert.ErrorIs(t, err, context.Canceled)
		scores, _ := score(t, engine, reranker.Request{Model: model, Query: query})
		assert.Empty(t, scores)
	}
	_, err := engine.Score(t.Context(), reranker.Request{Model: "../match2", Query: query, Candidates: list})
	assert.ErrorIs(t, err, reranker.ErrUnknownModel)
	_, stats := score(t, engine, reranker.Request{Query: query, Candidates: list})
	assert.Zero(t, stats.CachedTexts, "a cancelled request did no work")
}

func TestAnExplanationHoldsTheScoresThatAreServed(t *testing.T) {
	engine, candidate := open(t, fetched(t)), candidates(t, 5)[4]
	scores, _ := score(t, engine, reranker.Request{Query: query,
		Candidates: []reranker.Candidate{candidate, {Question: candidate.Question}}})
	e, err := engine.Explain(t.Context(), "match2", query, candidate)
	require.NoError(t, err)
	assert.InDeltaSlice(t, scores, []float64{e.Score, e.ScoreWithoutAnswer}, 1e-5)
	shape := func(matrix [][]float32) []int { return []int{len(matrix), len(matrix[0])} }
	assert.Equal(t, []int{len(e.QueryTokens), len(e.AnswerTokens)}, shape(e.QueryPattern))
	assert.Equal(t, []int{len(e.QuestionTokens), len(e.AnswerTokens)}, shape(e.QuestionPattern))
	assert.Equal(t, []int{len(e.QueryTokens), len(e.QuestionTokens)}, shape(e.PatternSimilarity))

	e, err = engine.Explain(t.Context(), "match2", query, reranker.Candidate{Question: candidate.Question})
	require.NoError(t, err)
	assert.EqualValues(t, 1, e.Gate)
	_, err = engine.Explain(t.Context(), "cross-encoder", query, candidate)
	assert.ErrorContains(t, err, "has no matching patterns")
}

func TestEmbeddingsPutRewordingsClosest(t *testing.T) {
	vectors, err := open(t, fetched(t)).Embed(t.Context(),
		[]string{query, "Leave a process running when I sign out", "How do I bake bread?", ""})
	require.NoError(t, err)
	dot := func(a, b int) (sum float32) {
		for i := range vectors[a] {
			sum += vectors[a][i] * vectors[b][i]
		}
		return sum
	}
	assert.InDeltaSlice(t, []float32{1, 1}, []float32{dot(0, 0), dot(3, 3)}, 1e-5)
	assert.Greater(t, dot(0, 1), dot(0, 2)+0.3)
}
