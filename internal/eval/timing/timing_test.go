package timing

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/reranker"
)

func listsFor(queries ...string) (lists []reranker.Request) {
	for _, query := range queries {
		lists = append(lists, reranker.Request{Query: query, Candidates: []reranker.Candidate{{Question: "shared"}}})
	}
	return lists
}

func TestEveryCallHasAQueryThatItsTenantHasNotSeen(t *testing.T) {
	tenants, queries := map[string]bool{}, map[[2]string]bool{}
	score := func(_ context.Context, request reranker.Request) (result reranker.Result, _ error) {
		assert.NotContains(t, queries, [2]string{request.Tenant, request.Query})
		if tenants[request.Tenant] {
			result.Stats.CachedTexts = len(request.Candidates)
		}
		tenants[request.Tenant], queries[[2]string{request.Tenant, request.Query}] = true, true
		return result, nil
	}
	times, err := Lists(t.Context(), score, listsFor("a", "b", "b", "c"))
	require.NoError(t, err)
	assert.Equal(t, 4, times.Uncached.Calls)
	assert.Equal(t, 3, times.Cached.Calls, "one list is followed by its own query")
}

func TestAModelWithoutACacheIsCalledTwiceOnlyOnce(t *testing.T) {
	calls := 0
	score := func(context.Context, reranker.Request) (reranker.Result, error) {
		calls++
		return reranker.Result{}, nil
	}
	times, err := Lists(t.Context(), score, listsFor("a", "b", "c"))
	require.NoError(t, err)
	assert.Equal(t, 4, calls)
	assert.Zero(t, times.Cached)
}
