package warm_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/integration/rig"
	"match2/internal/demo/localnode"
)

func TestReplicasBehindANode(t *testing.T) {
	t.Parallel()
	replicas := []*localnode.Service{rig.StartService(t), rig.StartService(t)}
	node := rig.StartNode(t, rig.WeaviateBinary, slices.Concat(keyed, []string{
		"ENABLE_MODULES=" + module, "MATCH2_URL=" + replicas[0].URL() + "," + replicas[1].URL(),
	})...)
	a := newArchive(t, node, "Remote", settings(JSON{}))
	assert.Contains(t, a.run(t, "warm").OK(t).Stdout, "no questions")
	a.fill(t, "", 0, 4, 2)

	replicas[1].Kill()
	partly := a.run(t, "warm")
	requireFailure(t, partly, 3, replicas[1].URL()+" is not fully warmed")
	assert.Contains(t, partly.Stdout, replicas[0].URL()+": 4 questions; encoded 12 of 12 texts")

	require.NoError(t, replicas[1].Start(t.Context()))
	resumed := a.run(t, "warm").OK(t).Stdout
	assert.Contains(t, resumed, replicas[0].URL()+": 4 questions; encoded 0 of 12 texts")
	assert.Contains(t, resumed, replicas[1].URL()+": 4 questions; encoded 12 of 12 texts")

	// Texts that the command reads itself are the same as those that the node reads.
	a.fill(t, "", 4, 5, 2)
	assert.Contains(t, a.run(t, "warm", "--replica", replicas[0].URL()+","+replicas[1].URL()).OK(t).Stdout, "5 questions; encoded 3 of 15 texts")

	for _, replica := range replicas {
		replica.Kill()
	}
	requireFailure(t, a.run(t, "warm"), 1, "no scorer could be warmed")
	for _, alone := range replicas {
		require.NoError(t, alone.Start(t.Context()))
		assert.Equal(t, 1, encodedBy(t, alone.URL()+"/metrics", func() { require.Len(t, a.rerank(t, "", "title"), 5) }), "only the query")
		require.Zero(t, alone.Stop())
	}
}

func TestStockWeaviate(t *testing.T) {
	t.Parallel()
	service := rig.StartService(t)
	node := rig.StartNode(t, rig.StockBinary, append([]string{"ENABLE_MODULES=reranker-transformers", "RERANKER_INFERENCE_API=" + service.URL()}, keyed...)...)
	a := newArchive(t, node, "Stock", JSON{})
	a.fill(t, "", 0, 6, 100)
	requireFailure(t, a.run(t, "warm", "--replica", service.URL()), 1, "run match2 combine")
	a.run(t, "combine", "--question-property", "title", "--answer", "answers.body", "--set", "textFormat=html", "--set", "answerChoice=best").OK(t)
	requireFailure(t, a.run(t, "warm"), 1, "with --replica")

	a.replicas = service.URL()
	warmed := a.run(t, "warm").OK(t)
	assert.Contains(t, warmed.Stdout, "6 questions; encoded 18 of 18 texts")
	assert.NotContains(t, warmed.Stderr, "warning")
	require.Zero(t, service.Stop())
	require.NoError(t, service.Start(t.Context()))
	assert.Equal(t, 1, encodedBy(t, service.URL()+"/metrics", func() { require.Len(t, a.rerank(t, "", "match2Text"), 6) }), "only the query")

	small := rig.StartService(t, "MATCH2_STORE_SIZE=0", "MATCH2_CACHE_SIZE=10KiB")
	warnings := a.run(t, "warm", "--replica", small.URL()).OK(t).Stderr
	assert.Contains(t, warnings, "has no store")
	assert.Contains(t, warnings, "does not fit")
}
