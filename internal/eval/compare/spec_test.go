package compare

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/internal/dataset/labels"
	"match2/reranker"
)

func namesOf(specs []Spec) (names []string) {
	for _, spec := range specs {
		names = append(names, spec.Name)
	}
	return names
}

func TestArmsGetNames(t *testing.T) {
	specs, err := ParseSpecs([]string{
		"match2", "match2,answers=none", "./bundles/ours/", "new=./a=b", "https://h.example:8/x?a=b",
		"https://h.example,model=org/big",
	})
	require.NoError(t, err)
	assert.Equal(t, []string{"match2", "match2-question", "ours", "new", "h.example-8", "org-big"}, namesOf(specs))
}

func TestWrongArmsSayWhy(t *testing.T) {
	for wanted, arms := range map[string][]string{
		"two arms are named": {"match2", "Match2"},
		"repeat --arm":       {"match2,cosine"},
		"no source":          {"a="},
		"cannot name an arm": {"..=match2"},
		"not the key itself": {"https://h.example,key=secret"},
		"service's options":  {"https://h.example,top=3"},
	} {
		_, err := ParseSpecs(arms)
		require.ErrorContains(t, err, wanted)
		assert.NotContains(t, err.Error(), "secret")
	}
}

func TestDefaultArmsSuitTheSet(t *testing.T) {
	specs, err := SpecsFor(labels.Set{}, nil, "")
	require.NoError(t, err)
	assert.Equal(t, DefaultArms, namesOf(specs))

	unanswered := randomSet(1, 2)
	unanswered.Pairs = true
	specs, err = SpecsFor(unanswered, nil, "")
	require.NoError(t, err)
	assert.Equal(t, []string{"match2", "cross-encoder", "cosine"}, namesOf(specs))
	_, err = SpecsFor(unanswered, []Spec{{Source: Search}}, "")
	assert.ErrorContains(t, err, "pairs come in no order")
}

func TestServiceGetsTheAnswersAsAsked(t *testing.T) {
	received := make(chan string, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Documents json.RawMessage }
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&request))
		received <- r.Header.Get("Authorization") + string(request.Documents)
		fmt.Fprint(w, `{"results": [{"index": 0, "relevance_score": 0.25}]}`)
	}))
	defer server.Close()
	t.Setenv("TEST_KEY", "k")
	for options, wanted := range map[string]string{
		",key=TEST_KEY":  `Bearer k["Q\nA"]`,
		",answers=none":  `["Q"]`,
		",answers=field": `[{"question":"Q","answer":"A"}]`,
	} {
		specs, err := ParseSpecs([]string{server.URL + options})
		require.NoError(t, err)
		arm, err := specs[0].Open(t.Context(), nil)
		require.NoError(t, err)
		result, err := arm.Score(t.Context(), reranker.Request{
			Query: "query", Candidates: []reranker.Candidate{{Question: "Q", Answer: "A"}},
		})
		require.NoError(t, err)
		assert.Equal(t, wanted, <-received)
		assert.Equal(t, 0.25, result.Scores[0].Value)
	}
}
