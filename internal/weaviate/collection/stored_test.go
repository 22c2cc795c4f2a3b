package collection

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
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

func TestAllGoesPageByPageAndEndsAtAnError(t *testing.T) {
	var last atomic.Pointer[string]
	last.Store(new(`{"errors": [{"message": "shard is down"}]}`))
	s := searcherOn(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		query, _ := io.ReadAll(r.Body)
		for after, id := range map[string]string{"": "a", "a": "b"} {
			if strings.Contains(string(query), `after: \"`+after+`\"`) {
				fmt.Fprintf(w, `{"data": {"Get": {"Question": [{"title": "Why %s?", "_additional": {"id": %[1]q}}]}}}`,
					id)
				return
			}
		}
		fmt.Fprint(w, *last.Load())
	}))
	_, err := s.All(t.Context())
	require.ErrorContains(t, err, "shard is down")
	last.Store(new(`{"data": {"Get": {"Question": []}}}`))
	entries, err := s.All(t.Context())
	require.NoError(t, err)
	require.Len(t, entries, 2)
	assert.Equal(t, []string{"Why a?", "Why b?"}, []string{entries[0].Text, entries[1].Text})
}

// The server allows no more results than its default limit, and its filter matches every word of an id.
func TestAnIDIsFoundBeyondAFullPageOfMatches(t *testing.T) {
	s := searcherOn(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		query, _ := io.ReadAll(r.Body)
		assert.Contains(t, string(query), "limit: 100)")
		var objects []string
		switch {
		case strings.Contains(string(query), `after: \"other\"`):
			objects = []string{`{"sourceId": "forum-7", "_additional": {"id": "wanted"}}`}
		case !strings.Contains(string(query), `after: \"wanted\"`):
			objects = slices.Repeat([]string{`{"sourceId": "forum-1", "_additional": {"id": "other"}}`}, 100)
		}
		fmt.Fprintf(w, `{"data": {"Get": {"Question": [%s]}}}`, strings.Join(objects, ","))
	}))
	s.idProperty, s.class.Properties = "sourceId", classWith("sourceId").Properties
	found, err := s.Lookup(t.Context(), []string{"forum-7", "forum-8"})
	require.NoError(t, err)
	assert.Equal(t, map[string]Summary{"forum-7": {ID: "forum-7", UUID: "wanted"}}, found)
}

// One value of the wrong type would make Weaviate refuse the whole filter.
func TestAFilterHasOnlyTheIDsThatItsPropertyCanHold(t *testing.T) {
	const id = "0b5e5ad0-6f0c-4d1e-9d55-3c1f6f2a7b10"
	s := linkedSearcher()
	s.class = classWith("name number:int originals:uuid[] solved:boolean")
	ids := []string{"007", strings.ToUpper(id)}
	for property, values := range map[string]string{
		"name":      `valueText: ["007", "` + ids[1] + `"]`,
		"number":    `valueInt: [7]`,
		"originals": `valueText: ["` + id + `"]`,
		"id":        `valueText: ["` + id + `"]`,
	} {
		want := fmt.Sprintf("{path: [%q], operator: ContainsAny, %s}", property, values)
		assert.Equal(t, []string{want}, s.anyOf(property, ids))
	}
	assert.Nil(t, s.anyOf("originals", ids[:1]))
	assert.Nil(t, s.anyOf("solved", ids))
	assert.Nil(t, s.anyOf("absent", ids))
}
