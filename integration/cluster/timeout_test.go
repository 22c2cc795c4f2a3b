package cluster_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/integration/rig"
	"match2/internal/demo/localnode"
	"match2/tools/testenv"
)

// Nearly all of this test's minute is waiting, so it runs beside the others.
func TestWithoutTimeoutMsAQueryEndsWhileWeaviateStillWrites(t *testing.T) {
	t.Parallel()
	hung := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		// It passes its health checks, but never ends scoring.
		if r.Method == http.MethodPost {
			_, _ = io.Copy(io.Discard, r.Body)
			<-r.Context().Done()
		}
	}))
	defer hung.Close()
	weaviate := &localnode.Weaviate{
		Binary: testenv.Built(t, rig.WeaviateBinary), Folder: t.TempDir(), OwnWriteTimeout: true,
		Env: []string{"ENABLE_MODULES=reranker-match2", "MATCH2_URL=" + hung.URL},
	}
	require.NoError(t, weaviate.Start(t.Context()))
	defer weaviate.Kill()
	node := rig.NodeOf(weaviate)
	for class, onFailure := range map[string]string{"FallsBack": "searchOrder", "Fails": "error"} {
		node.Do(t, http.MethodPost, "/v1/schema", JSON{
			"class": class, "properties": []JSON{rig.Property("title", "text")},
			"moduleConfig": JSON{
				"reranker-match2": JSON{"questionProperties": []string{"title"}, "onFailure": onFailure},
			},
		})
		node.Put(t, class, "", map[string]JSON{"one": {"title": query}})
	}

	// Weaviate runs the two searches one after the other, under one write timeout.
	const reranked = `(limit: 1) { _additional { rerank(query: "job") { score } } }`
	reply := node.Do(t, http.MethodPost, "/v1/graphql",
		JSON{"query": fmt.Sprintf("{ Get { FallsBack%s Fails%[1]s } }", reranked)})
	assert.Contains(t, reply, `"FallsBack":[{"_additional":{"rerank":[{"score":-1}]}}]`)
	assert.Contains(t, reply, "scoring did not end in time (Weaviate's --write-timeout is 1m0s)")
}
