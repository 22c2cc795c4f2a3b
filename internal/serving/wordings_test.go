package serving_test

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/internal/serving"
	"match2/reranker"
)

// asked keeps the candidates, and gives each the more the longer it is.
type asked struct {
	serving.Engine
	candidates []reranker.Candidate
}

func (a *asked) Score(_ context.Context, request reranker.Request) (result reranker.Result, _ error) {
	a.candidates = request.Candidates
	for _, candidate := range request.Candidates {
		result.Scores = append(result.Scores,
			reranker.Score{Value: float64(len(candidate.Question)) / 10, AnswerUsed: true})
	}
	return result, nil
}

var wordedCandidates = []reranker.Candidate{
	{Question: "Why?", Answer: "So."}, {Question: "How so?", Answer: "So.", WordingOf: "Why?"},
}

func TestEveryFormOfADocumentTakesWordings(t *testing.T) {
	const object = `{"question": "Why?", "answer": "So.", "wordings": ["How so?"]}`
	for _, sent := range []any{
		json.RawMessage(object), json.RawMessage(strings.Replace(object, "question", "text", 1)), object,
		`{"match2":1,"question":"Why?","answers":["So."],"wordings":["How so?"]}`,
		"question: Why?\nanswer: So.\nwordings:\n- How so?\n",
	} {
		body, err := json.Marshal(map[string]any{"query": "q", "documents": []any{sent}})
		require.NoError(t, err)
		engine := &asked{}
		assert.Contains(t, call(routes(engine, ""), "POST /v2/rerank", string(body)).Body.String(),
			`"wording":"How so?"`, sent)
		assert.Equal(t, wordedCandidates, engine.candidates)
	}
}

func TestBadWordingsAreRefused(t *testing.T) {
	for rest, message := range map[string]string{
		`[{"question": "a", "wordings": "b"}]`:                                     "a list of up to 20 strings",
		`[{"question": "a", "wordings": [1]}]`:                                     "a list of up to 20 strings",
		`[{"question": "a", "wordings": [` + strings.Repeat(`"b",`, 20) + `"b"]}]`: "a list of up to 20 strings",
	} {
		recorder := call(routes(&asked{}, ""), "POST /v2/rerank", `{"query": "q", "documents": `+rest+`}`)
		assert.Equal(t, http.StatusBadRequest, recorder.Code)
		assert.Contains(t, recorder.Body.String(), message)
	}
}
