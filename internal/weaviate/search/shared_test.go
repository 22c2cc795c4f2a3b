package search

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/weaviate/weaviate/entities/models"

	"match2/internal/weaviate"
)

func searcherOn(t *testing.T, handler http.Handler) *Searcher {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	client, err := weaviate.New(weaviate.Config{URL: server.URL, Tenant: "acme"})
	require.NoError(t, err)
	s := linkedSearcher()
	s.client, s.collection, s.answerCollections = client, "Question", []*models.Class{{Class: "Answer"}}
	return s
}

func TestASharedAnswerIsFoundAsTheModuleFindsIt(t *testing.T) {
	const id = "00000000-0000-4000-8000-000000000001"
	for link, expected := range map[string]string{"Answer/" + id: "Because", "answer/" + id: "Because", id: "Because", "Other/" + id: "", "Answer/broken": ""} {
		mux := http.NewServeMux()
		mux.HandleFunc("/v1/objects/Question/q", func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, `{"properties": {"answers": [{"beacon": "weaviate://localhost/%s"}]}}`, link)
		})
		mux.HandleFunc("/v1/objects/Answer/"+id, func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprint(w, `{"properties": {"body": "Because"}}`)
		})
		text, err := searcherOn(t, mux).sharedAnswer(t.Context(), "q", "")
		assert.NoError(t, err, link)
		assert.Equal(t, expected, text, link)
	}
}
