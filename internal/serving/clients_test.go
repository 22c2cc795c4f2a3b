package serving_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/reranker"
)

// lengths has the models match2 and other. It scores a tenth of a question's length, and remembers its last request.
type lengths struct {
	reranker.Scorer
	asked *reranker.Request
}

func (l lengths) Score(_ context.Context, request reranker.Request) (result reranker.Result, err error) {
	if request.Model != "" && request.Model != reranker.DefaultModel && request.Model != "other" {
		return result, reranker.ErrUnknownModel
	}
	if l.asked != nil {
		*l.asked = request
	}
	for _, c := range request.Candidates {
		score := reranker.Score{Value: min(1, float64(len(c.Question))/10), AnswerUsed: c.Answer != ""}
		_, score.Passage, _ = strings.Cut(c.Answer, ". ")
		result.Scores = append(result.Scores, score)
	}
	result.Stats.Tokens = 7
	return result, nil
}

func (lengths) EmbedWith(context.Context, string, []string) ([][]float32, error) {
	return [][]float32{{1}}, nil
}

func (lengths) Scopes(context.Context, string) ([]reranker.Scope, error) { return nil, nil }

func (lengths) Reconcile(_ context.Context, request reranker.ReconcileRequest) (reranker.ReconcileResult, error) {
	return reranker.ReconcileResult{Missing: request.Live}, nil
}

func (lengths) Encode(context.Context, reranker.EncodeRequest) error { return nil }

func TestEachClientGetsItsOwnReply(t *testing.T) {
	const (
		documents = `"documents": ["a", "<bcd>"]`
		usage     = `"usage": {"prompt_tokens": 7, "total_tokens": 7}`
		first     = `{"index": 1, "relevance_score": 0.5, "answer_used": false`
		second    = `{"index": 0, "relevance_score": 0.1, "answer_used": false`
		both      = `"results": [` + first + `, "document": {"text": "<bcd>"}}, ` +
			second + `, "document": {"text": "a"}}]`
		scores = `"query": "q", "scores": [{"document": "a", "score": 0.1}, {"document": "<bcd>", "score": 0.5}]`
	)
	ranking := func(model, rest string) string { return fmt.Sprintf(`{"model": %q, %s, %s}`, model, usage, rest) }
	for name, c := range map[string]struct{ route, request, reply string }{
		"Cohere v2": {"/v2/rerank", documents + `, "model": "rerank-v3.5", "top_n": 1, "max_tokens_per_doc": null`,
			ranking("match2", `"results": [`+first+`}]`)},
		"Cohere v1": {"/v1/rerank",
			`"documents": [{"text": "a"}, {"text": "<bcd>", "id": 3}], "top_n": 1, "return_documents": true`,
			ranking("match2", `"results": [`+first+`, "document": {"text": "<bcd>", "id": 3}}]`)},
		"Cohere v1, no documents": {"/v1/rerank", documents + `, "return_documents": false`,
			ranking("match2", `"results": [`+first+`}, `+second+`}]`)},
		"Jina": {"/v1/rerank", documents + `, "model": "jina-reranker-v3"`, ranking("match2", both)},
		"vLLM": {"/rerank", documents + `, "model": "other", "top_n": 0`, ranking("other", both)},
		"Infinity": {"/rerank",
			documents + `, "model": "default/not-specified", "raw_scores": false, "return_documents": true, "top_n": 1`,
			ranking("match2", `"results": [`+first+`, "document": "<bcd>"}]`)},
		"TEI": {"/rerank", `"texts": ["a", "<bcd>"], "raw_scores": false, "return_text": true`,
			`[{"index": 1, "score": 0.5, "text": "<bcd>"}, {"index": 0, "score": 0.1, "text": "a"}]`},
		"TEI, raw":       {"/rerank", `"texts": ["<bcd>"], "raw_scores": true`, `[{"index": 0, "score": 0}]`},
		"Weaviate":       {"/rerank", documents + `, "property": ""`, `{` + scores + `}`},
		"vLLM, no model": {"/rerank", documents, ranking("match2", both)},
		"a passage": {"/v2/rerank", `"documents": [{"question": "a", "answer": "Hello. Try <b>this</b>."}]`,
			ranking("match2",
				`"results": [{"index": 0, "relevance_score": 0.1, "answer_used": true,
				"passage": "Try <b>this</b>."}]`)},
	} {
		recorder := call(routes(lengths{}, ""), "POST "+c.route, `{"query": "q", `+c.request+`}`)
		require.Equal(t, http.StatusOK, recorder.Code, "%s: %s", name, recorder.Body)
		var got, want any
		require.NoError(t, json.Unmarshal(recorder.Body.Bytes(), &got))
		require.NoError(t, json.Unmarshal([]byte(c.reply), &want))
		if object, isObject := got.(map[string]any); isObject && object["results"] != nil {
			delete(object, "id")
			delete(object, "meta")
		}
		assert.Equal(t, want, got, name)
	}
}

// scoredAs returns what the scorer is asked for a document. more are the request's other keys.
func scoredAs(t *testing.T, route string, document any, more string) reranker.Candidate {
	t.Helper()
	written, err := json.Marshal(document)
	require.NoError(t, err)
	var asked reranker.Request
	recorder := call(routes(lengths{asked: &asked}, ""), "POST "+route,
		fmt.Sprintf(`{"query": "q", "documents": [%s]%s}`, written, more))
	require.Equal(t, http.StatusOK, recorder.Code, "%s: %s", written, recorder.Body)
	require.Len(t, asked.Candidates, 1)
	return asked.Candidates[0]
}

func TestRankFieldsChooseTheTexts(t *testing.T) {
	ticket := map[string]any{"id": 7, "title": "Slow", "body": "since May", "tags": []string{"a"}, "note": nil,
		"answer": "Reboot."}
	for fields, want := range map[string]reranker.Candidate{
		`["title", "answer"]`:                         {Question: "Slow", Answer: "Reboot."},
		`["body", "absent", "note", "title", "body"]`: {Question: "since May\nSlow"},
	} {
		assert.Equal(t, want, scoredAs(t, "/v1/rerank", ticket, `, "rank_fields": `+fields))
	}
	for rest, message := range map[string]string{
		`{"id": 7, "question": "a"}]`:                 `it has "id" beside "question"`,
		`{"id": 7}], "rank_fields": ["id"]`:           `its "id" must be a string`,
		`{"answer": "a"}], "rank_fields": ["answer"]`: `it has no question under any key of "rank_fields"`,
		`{"title": "a"}]`:                             `an object with a "question" or a "text"`,
	} {
		recorder := call(routes(lengths{}, ""), "POST /v1/rerank", `{"query": "q", "documents": [`+rest+`}`)
		assert.Equal(t, http.StatusBadRequest, recorder.Code, rest)
		assert.Contains(t, decode(t, recorder).Message, message)
	}
}

func TestAnObjectThatAClientMadeAStringOfIsRead(t *testing.T) {
	for text, want := range map[string]reranker.Candidate{
		`{"question":"Why?","answer":"Because."}`:              {Question: "Why?", Answer: "Because."},
		`{"id":7,"answers":2,"question":"Why?","answer":null}`: {Question: "Why?"},
		`{"id":7,"question":"Why?"}`:                           {Question: "Why?"},
		"question: Why?\nanswer: 'It said: don''t, and went\n  on.'\n": {Question: "Why?",
			Answer: "It said: don't, and went on."},
		"id: 7\ntags:\n- a\nanswer: \"Caf\\xE9\\n#2\"\nquestion: '404'\n": {Question: "404", Answer: "Café\n#2"},
		"question: Why?\nanswer: null\n":                                  {Question: "Why?"},
	} {
		assert.Equal(t, want, scoredAs(t, "/v2/rerank", text, ""), text)
		assert.Equal(t, reranker.Candidate{Question: text}, scoredAs(t, "/rerank", text, `, "property": ""`),
			"Weaviate sends what is stored")
	}
}

func TestAQuestionThatLooksLikeAnObjectStaysAQuestion(t *testing.T) {
	for _, text := range []string{
		"question: why does my build fail?",
		"question: why does my build fail?\nerror: disk full\n",
		"question: what does # mean here?\n",
		"# Build\nquestion: why?\nanswer: none yet\n",
		"question: why?\n---\nMore words.\n",
		"question: one?\nanswer: a\nquestion: two?\nanswer: b\n",
		"question: [a, b]\nanswer: c\n",
		"question: &a why?\nanswer: *a\n",
		"This file is refused:\nquestion: a\nanswer: b\n",
		"name: web\nimage: nginx\n",
		`{"name": "web"}`,
		`{"question": "a", "anwser": "b"}`,
		`{"question": "a", "answer": "b"} is refused. Why?`,
		`{"question": 1}`,
		`{"question": "a"`,
	} {
		assert.Equal(t, reranker.Candidate{Question: text}, scoredAs(t, "/v2/rerank", text, ""))
	}
}

func FuzzBodies(f *testing.F) {
	for _, body := range []string{
		`{"query": "q", "documents": ["a", {"question": "b", "answer": null}, {"text": "c"}], "top_n": 1}`,
		`{"query": "q", "documents": ["id: 1\nquestion: 'a\n  b'\nanswer: c\n", "{\"question\":\"a\"}"]}`,
		`{"query": "q", "documents": ["question: a\nanswer: [b]\n"], "tenant": "t"}`,
		`{"query": "q", "documents": ["{\"match2\":1,\"question\":\"a\",\"answers\":[\"b\",\"\"]}"], "property": ""}`,
		`{"query": "q", "documents": [{"a": "b"}], "rank_fields": ["a"], "return_documents": true, "raw_scores": true}`,
		`{"query": "q", "texts": ["a"], "return_text": true, "text": "a"}`,
		`{"query": "q", "models": ["m"], "candidates": [{"question": "a"}]}`,
	} {
		f.Add(body)
	}
	handler := routes(lengths{}, "")
	f.Fuzz(func(t *testing.T, body string) {
		for _, route := range []string{"/v2/rerank", "/v1/rerank", "/rerank", "/score", "/vectors", "/cache/reconcile",
			"/cache/encode"} {
			recorder := call(handler, "POST "+route, body)
			require.Contains(t, []int{http.StatusOK, http.StatusBadRequest, http.StatusNotFound}, recorder.Code, route)
			require.True(t, json.Valid(recorder.Body.Bytes()), route)
		}
	})
}
