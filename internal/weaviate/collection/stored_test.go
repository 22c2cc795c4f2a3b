package collection

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/internal/weaviate"
)

func searcherOn(t *testing.T, handler http.Handler) *Searcher {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	client, err := weaviate.New(weaviate.Config{URL: server.URL})
	require.NoError(t, err)
	s := linkedSearcher()
	s.client = client
	return s
}

func TestANodeOfTheFirstReleaseIsNotAskedWhatWasCut(t *testing.T) {
	s := searcherOn(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if query, _ := io.ReadAll(r.Body); strings.Contains(string(query), " cut ") {
			fmt.Fprint(w, `{"errors": [{"message": "Cannot query field \"cut\" on type \"QuestionAdditionalReranker\"."}]}`)
			return
		}
		fmt.Fprint(w, `{"data": {"Get": {"Question": [{"title": "Why?", "_additional": {"id": "u", "rerank": [{"score": 0.5}]}}]}}}`)
	}))
	hits, err := s.Search(t.Context(), Request{Text: "How?", Rerank: &Rerank{TellCuts: true}})
	require.NoError(t, err)
	assert.Equal(t, []Hit{{Summary: Summary{ID: "u", UUID: "u", Text: "Why?"}, Score: 0.5}}, hits)
}

func TestAllGoesPageByPageAndEndsAtAnError(t *testing.T) {
	s := searcherOn(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		query, _ := io.ReadAll(r.Body)
		for after, id := range map[string]string{"": "a", "a": "b"} {
			if strings.Contains(string(query), `after: \"`+after+`\"`) {
				fmt.Fprintf(w, `{"data": {"Get": {"Question": [{"title": "Why %s?", "_additional": {"id": %[1]q}}]}}}`, id)
				return
			}
		}
		fmt.Fprint(w, `{"errors": [{"message": "shard is down"}]}`)
	}))
	var seen []string
	for question, err := range s.All(t.Context()) {
		if err != nil {
			assert.ErrorContains(t, err, "shard is down")
		}
		seen = append(seen, question.Text)
	}
	assert.Equal(t, []string{"Why a?", "Why b?", ""}, seen)
}
