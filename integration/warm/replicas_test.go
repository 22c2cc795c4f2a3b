package warm_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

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
	// The ports decide the shares. Of so many questions, each replica has some.
	const questions, texts = 24, 72
	a.fill(t, "", 0, questions, 2)

	replicas[1].Kill()
	partly := a.run(t, "warm")
	requireFailure(t, partly, 3, replicas[1].URL()+" is not fully warmed")
	share := warmedAt(t, partly.Stdout, replicas[0]).texts
	// The node may have asked the dead replica for its models, and then avoids it for 3 seconds.
	rested := time.After(3 * time.Second)

	require.NoError(t, replicas[1].Start(t.Context()))
	resumed := a.run(t, "warm").OK(t).Stdout
	assert.Contains(t, resumed, ": its share of 24 questions")
	assert.Equal(t, warmth{0, share}, warmedAt(t, resumed, replicas[0]))
	assert.Equal(t, warmth{texts - share, texts - share}, warmedAt(t, resumed, replicas[1]))

	// The command reads the same texts as the node, and divides them alike, in whatever order it is given the replicas.
	direct := a.run(t, "warm", "--replica", replicas[1].URL()+","+replicas[0].URL()).OK(t).Stdout
	assert.Equal(t, warmth{0, share}, warmedAt(t, direct, replicas[0]))
	assert.Equal(t, warmth{0, texts - share}, warmedAt(t, direct, replicas[1]))

	<-rested
	var divided rig.Hits
	assert.Equal(t, 1, encodedBy(t, replicas[0].URL()+"/metrics", func() {
		assert.Equal(t, 1, encodedBy(t, replicas[1].URL()+"/metrics", func() { divided = a.rerank(t, "", "title") }), "only the query")
	}), "only the query")
	require.Len(t, divided, questions)

	// The node knows no replica by these names, as if it had a load balancer before them.
	unknown := strings.ReplaceAll(replicas[0].URL()+","+replicas[1].URL(), "127.0.0.1", "localhost")
	assert.Equal(t, 2, strings.Count(a.run(t, "warm", "--replica", unknown).OK(t).Stdout, " of 72 texts"), "each gets everything")

	replicas[1].Kill()
	assert.InDeltaMapValues(t, divided.Scores(), a.rerank(t, "", "title").Scores(), 1e-5)
	replicas[0].Kill()
	requireFailure(t, a.run(t, "warm"), 1, "no scorer could be warmed")
}

type warmth struct{ encoded, texts int }

func warmedAt(t *testing.T, report string, replica *localnode.Service) (w warmth) {
	t.Helper()
	_, line, _ := strings.Cut(report, replica.URL()+": ")
	_, counts, _ := strings.Cut(line, "; encoded ")
	_, err := fmt.Sscanf(counts, "%d of %d", &w.encoded, &w.texts)
	require.NoError(t, err, report)
	return w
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
