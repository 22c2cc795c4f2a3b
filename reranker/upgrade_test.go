package reranker_test

import (
	"context"
	"crypto/rand"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/internal/serving"
	"match2/reranker"
)

// cutter cuts every answer, and tells the tenants that it is asked for.
type cutter struct {
	numbers
	tenants chan string
}

func (s cutter) Score(ctx context.Context, request reranker.Request) (reranker.Result, error) {
	s.tenants <- request.Tenant
	result, err := s.numbers.Score(ctx, request)
	for i := range result.Scores {
		result.Scores[i].Cut = reranker.Cut{Query: i == 0, Question: i == 1, Answer: result.Scores[i].AnswerUsed}
	}
	return result, err
}

func (s cutter) Warm(ctx context.Context, request reranker.WarmRequest) ([]reranker.WarmReport, error) {
	s.tenants <- request.Tenant
	return s.numbers.Warm(ctx, request)
}

func startCutter(t *testing.T) (*replica, cutter) {
	engine := cutter{tenants: make(chan string, 8)}
	return startReplica(t, serving.NewHandler(engine, serving.ServiceConfig{QueueSize: 8, Log: slog.New(slog.DiscardHandler)})), engine
}

func TestTenantAndCutCrossTheWire(t *testing.T) {
	replica, engine := startCutter(t)
	scorer := remote(t, "", replica)
	candidates := []reranker.Candidate{{Question: "0.1"}, {Question: "0", Answer: "0.9"}, {Question: "0.5"}}

	result, err := scorer.Score(t.Context(), reranker.Request{Query: "q", Candidates: candidates, Tenant: "acme"})
	require.NoError(t, err)
	assert.Equal(t, "acme", <-engine.tenants)
	assert.Equal(t, reranker.Result{Scores: []reranker.Score{
		{Value: 0.1, Cut: reranker.Cut{Query: true}},
		{Value: 0.9, AnswerUsed: true, Cut: reranker.Cut{Question: true, Answer: true}},
		{Value: 0.5},
	}}, result)

	_, err = scorer.(reranker.Warmer).Warm(t.Context(), reranker.WarmRequest{Candidates: candidates, Tenant: "globex"})
	require.NoError(t, err)
	assert.Equal(t, "globex", <-engine.tenants)
}

func TestAScorerOfTheFirstReleaseIsUnderstood(t *testing.T) {
	first := startReplica(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		assert.JSONEq(t, `{"query": "q", "documents": [{"question": "0.25", "answer": ""}]}`, string(body))
		_, _ = io.WriteString(w, `{"id": "A", "results": [{"index": 0, "relevance_score": 0.25, "answer_used": false}],
			"meta": {"missing_answers": 1, "stats": {"encoded_texts": 2}}}`)
	}))
	result, err := remote(t, "", first).Score(t.Context(), one)
	require.NoError(t, err)
	assert.Equal(t, reranker.Result{Scores: []reranker.Score{{Value: 0.25}}, Stats: reranker.Stats{EncodedTexts: 2}}, result)
}

// bundle gives every candidate the same score, and tells the id that it is given.
type bundle struct {
	numbers
	id    func() string
	score float64
}

func (b bundle) Score(_ context.Context, request reranker.Request) (reranker.Result, error) {
	return reranker.Result{Scores: slices.Repeat([]reranker.Score{{Value: b.score}}, len(request.Candidates)), ModelID: b.id()}, nil
}

func TestOneRankingNeverMixesModels(t *testing.T) {
	serve := func(score float64, id func() string) *replica {
		return startReplica(t, serving.NewHandler(bundle{id: id, score: score}, serving.ServiceConfig{QueueSize: 8, Log: slog.New(slog.DiscardHandler)}))
	}
	current := serve(0.75, func() string { return "b" })
	for name, other := range map[string]*replica{
		"the first release": serve(0.25, func() string { return "" }),
		"another bundle":    serve(0.25, func() string { return "a" }),
		"ever new bundles":  serve(0.25, rand.Text),
	} {
		result, err := remote(t, "", other, current).Score(t.Context(), many)
		require.NoError(t, err, name)
		require.Len(t, result.Scores, len(many.Candidates))
		for _, score := range result.Scores {
			require.Equal(t, result.ModelID == "b", score.Value == 0.75, name)
		}
	}

	long := reranker.Candidate{Question: strings.Repeat("a", reranker.MaxTextBytes)}
	_, err := remote(t, "", serve(0.5, rand.Text)).Score(t.Context(), reranker.Request{Query: "q", Candidates: slices.Repeat([]reranker.Candidate{long}, 520)})
	assert.ErrorContains(t, err, "the replicas score with different models")
}
