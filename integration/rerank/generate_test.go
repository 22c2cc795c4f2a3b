package rerank_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/integration/rig"
)

func TestGenerateSeesOnlyWhatRerankKept(t *testing.T) {
	prompts := make(chan string, 100)
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		prompts <- string(body)
		_, _ = io.WriteString(w, `{"response": "a summary", "done": true}`)
	}))
	defer provider.Close()
	node := rig.StartNode(t, rig.WeaviateBinary, "ENABLE_MODULES=reranker-match2,generative-ollama")
	a := newArchive(t, node.Client, nil, withoutVectors, func(questions, _ JSON) {
		questions["moduleConfig"].(JSON)["generative-ollama"] = JSON{"apiEndpoint": provider.URL}
	}).fill()
	const search = `bm25: {query: "` + query + `"}`
	best := a.rerank(search, "topN: 1")[0].ID

	// Stock Weaviate runs the two in random order, so once would prove little.
	for range 8 {
		hits := a.Get(t, a.selecting(search, `title _additional { id rerank(topN: 1) { score }
			generate(groupedResult: {task: "Sum up"}) { groupedResult } }`))
		require.Equal(t, []string{best}, hits.IDs())
		assert.Contains(t, string(hits[0].Raw), "a summary")
		prompt := <-prompts
		assert.NotContains(t, prompt, "beacon")
		for name, e := range entries {
			if rig.ID(name) == best {
				assert.Contains(t, prompt, e.title)
			} else {
				assert.NotContains(t, prompt, e.title)
			}
		}
	}
}
