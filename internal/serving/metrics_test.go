package serving_test

import (
	"context"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/internal/serving"
	"match2/reranker"
)

// queryEncoder scores nothing, and finds a token in each byte of the query.
type queryEncoder struct{ reranker.Scorer }

func (queryEncoder) Score(_ context.Context, request reranker.Request) (reranker.Result, error) {
	return reranker.Result{Stats: reranker.Stats{Tokens: len(request.Query)}}, nil
}

func TestAQueryThatIsEncodedAheadCountsOnlyItsTokens(t *testing.T) {
	registry := prometheus.NewRegistry()
	scorer := serving.Measured(queryEncoder{}, registry)
	for _, request := range []reranker.Request{{Query: "why"}, {Model: "any text of a caller"}} {
		_, err := scorer.Score(t.Context(), request)
		require.NoError(t, err)
	}
	families, err := registry.Gather()
	require.NoError(t, err)
	require.Len(t, families, 1)
	assert.Equal(t, "match2_tokens_total", families[0].GetName())
	require.Len(t, families[0].GetMetric(), 1)
	assert.InDelta(t, 3, families[0].GetMetric()[0].GetCounter().GetValue(), 0)
}
