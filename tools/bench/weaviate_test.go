package bench

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"match2/integration/rig"
	"match2/internal/eval/timing"
	"match2/internal/weaviate"
	"match2/reranker"
)

// BenchmarkWeaviate times hybrid queries with and without a cached rerank. The vectorizer is match2 serve.
func BenchmarkWeaviate(b *testing.B) {
	const archiveSize, rounds = 1200, 5
	titles := answeredTitles(b)
	node, nextQuery := filledNode(b, titles[:archiveSize]), newQueries(titles)
	encoded := func() float64 { return rig.Metric(b, node.MetricsURL(), "match2_texts_total", `source="encoder"`) }
	timed := func(b *testing.B, search, rerankQuery string) float64 {
		rerank := ""
		if rerankQuery != "" {
			rerank = "rerank(query: " + weaviate.Literal(rerankQuery) + ") { score }"
		}
		query := fmt.Sprintf(`{ Get { Question(hybrid: {%s, properties: ["title"]}, limit: %d) {
			title _additional { id score %s } } } }`, search, listSize, rerank)
		started := time.Now()
		reply := node.Do(b, http.MethodPost, "/v1/graphql", rig.JSON{"query": query})
		took := timing.MillisecondsSince(started)
		hits := rig.Decode[struct {
			Data struct{ Get map[string][]any }
		}](b, reply).Data.Get["Question"]
		require.Len(b, hits, listSize, reply)
		return took
	}
	for _, vector := range []string{"vectorizer", "client-vector"} {
		b.Run(vector, func(b *testing.B) {
			searches := make([]string, *listCount)
			for i := range searches {
				searches[i] = hybridArguments(b, nextQuery(), vector == "client-vector")
				timed(b, searches[i], nextQuery()) // This brings its hits from the store into memory.
			}
			for b.Loop() {
				var plain, reranked []float64
				before := encoded()
				for i := range rounds * len(searches) {
					search := searches[i%len(searches)]
					plain = append(plain, timed(b, search, ""))
					reranked = append(reranked, timed(b, search, nextQuery()))
				}
				require.EqualValues(b, len(reranked), encoded()-before, "only the queries are encoded")
				report(b, median(plain), "plain-ms")
				report(b, median(reranked), "reranked-ms")
				report(b, median(reranked)/median(plain), "reranked/plain")
			}
		})
	}
}

// filledNode returns a Weaviate that has imported and encoded the questions.
func filledNode(b *testing.B, questions []reranker.Candidate) *rig.Node {
	var lines bytes.Buffer
	for id, c := range questions {
		require.NoError(b, json.NewEncoder(&lines).Encode(rig.JSON{
			"id": id, "question": c.Question, "answer": c.Answer,
		}))
	}
	file := filepath.Join(b.TempDir(), "archive.jsonl")
	require.NoError(b, os.WriteFile(file, lines.Bytes(), 0o600))
	node := rig.StartNode(b, rig.WeaviateBinary, append(rig.Modules(b), "PROMETHEUS_MONITORING_ENABLED=true")...)
	rig.Match2(b, "import", file, "--url", node.Address).OK(b)
	rig.Match2(b, "enable", "--set", "model="+*model, "--url", node.Address).OK(b)
	rig.Match2(b, "warm", "--url", node.Address).OK(b)
	return node
}

func hybridArguments(b *testing.B, query string, withVector bool) string {
	arguments := "query: " + weaviate.Literal(query)
	if !withVector {
		return arguments
	}
	reply := rig.Client{Address: rig.SharedService(b).URL()}.Do(b, http.MethodPost, "/vectors", rig.JSON{"text": query})
	return fmt.Sprint(arguments, ", vector: ", rig.Decode[struct{ Vector []float32 }](b, reply).Vector)
}
