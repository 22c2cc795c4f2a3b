package serving_test

import (
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/internal/serving"
	"match2/onnx"
	"match2/reranker"
)

func routes(engine serving.Engine, key string) http.Handler {
	return serving.NewHandler(engine,
		serving.ServiceConfig{APIKey: key, QueueSize: 1, Log: slog.New(slog.DiscardHandler)})
}

func realEngine(t *testing.T) *onnx.Engine {
	settings, err := onnx.ConfigFromEnv()
	require.NoError(t, err)
	engine, err := onnx.Open(settings)
	require.NoError(t, err)
	t.Cleanup(func() { engine.Close() })
	return engine
}

func call(handler http.Handler, route, body string, change ...func(*http.Request)) *httptest.ResponseRecorder {
	method, path, _ := strings.Cut(route, " ")
	request, recorder := httptest.NewRequest(method, path, strings.NewReader(body)), httptest.NewRecorder()
	for _, change := range change {
		change(request)
	}
	handler.ServeHTTP(recorder, request)
	return recorder
}

type reply struct {
	Results []struct {
		Index int
		Score float64 `json:"relevance_score"`
	}
	Scores  []struct{ Score float64 }
	Dims    int
	Vector  []float32
	Message string
}

func decode(t *testing.T, recorder *httptest.ResponseRecorder) (r reply) {
	require.NoError(t, json.Unmarshal(recorder.Body.Bytes(), &r), recorder.Body.String())
	return r
}

const request = `{"query": "undo my last git commit", "documents": [
	"How do I bake bread?",
	{"question": "How do I take back a commit?", "answer": "Run git reset --soft HEAD~1."},
	"{\"match2\":1,\"question\":\"How do I take back a commit?\",\"answers\":[\"Run git reset --soft HEAD~1.\"]}"]`

func TestBothRerankProtocolsGiveTheSameScores(t *testing.T) {
	handler := routes(realEngine(t), "")
	results := decode(t, call(handler, "POST /v2/rerank", request+"}")).Results
	require.Len(t, results, 3)
	assert.Equal(t, []int{1, 2, 0}, []int{results[0].Index, results[1].Index, results[2].Index})
	assert.Equal(t, results[0].Score, results[1].Score, "the combined form is the same document")
	assert.Equal(t, results[:1],
		decode(t, call(handler, "POST /v2/rerank", request+`, "top_n": 1, "model": "rerank-v3.5"}`)).Results)

	scores := decode(t, call(handler, "POST /rerank", request+`, "property": ""}`)).Scores
	for _, result := range results {
		assert.Equal(t, result.Score, scores[result.Index].Score)
	}
	assert.Contains(t, call(handler, "POST /v2/rerank", `{"query": "q", "documents": []}`).Body.String(),
		`"results":[]`)

	embedded := decode(t,
		call(handler, "POST /vectors", `{"text": "bread", "config": {"pooling_strategy": "masked_mean"}}`))
	assert.Equal(t, []int{384, 384}, []int{embedded.Dims, len(embedded.Vector)})

	metrics := call(handler, "GET /metrics", "").Body.String()
	assert.Contains(t, metrics, `match2_missing_answers_total{model="match2"} 3`)
	assert.NotContains(t, metrics, "bread")
}

func TestBadRequestsNameTheirCause(t *testing.T) {
	handler := routes(lengths{}, "")
	for body, message := range map[string]string{
		`{"query": "q"`:                       "not readable JSON",
		`[]`:                                  "must be a JSON object",
		`{"query": 1}`:                        `"query" cannot be a JSON number`,
		`{"query": "q"}`:                      `"documents" is missing`,
		`{"documents": ["a"]}`:                "the query is empty",
		`{"query": "q", "documents": [null]}`: "document 0: it must be a string",
		request + `, "top_n": 0}`:             "top_n is 0",
		`{"query": "q", "documents": ["a", {"question": "a", "anwser": "b"}]}`:  "document 1",
		`{"query": "q", "documents": ["{\"match2\":2,\"question\":\"a\"}"]}`:    "upgrade match2",
		`{"query": "q", "documents": [` + strings.Repeat(`"a",`, 5000) + `""]}`: "more than the 5000 candidates",
	} {
		recorder := call(handler, "POST /v2/rerank", body)
		assert.Equal(t, http.StatusBadRequest, recorder.Code, message)
		assert.Contains(t, decode(t, recorder).Message, message)
	}
	assert.Equal(t, http.StatusNotFound, call(handler, "POST /v2/rerank", request+`, "model": "gpt"}`).Code)
	huge := func(r *http.Request) { r.ContentLength = 8<<20 + 1 }
	assert.Equal(t, http.StatusRequestEntityTooLarge, call(handler, "POST /v2/rerank", "", huge).Code)
}

func TestTheKeyGuardsAllButTheHealthChecks(t *testing.T) {
	handler := routes(realEngine(t), "secret")
	for _, route := range []string{"POST /v2/rerank", "POST /rerank", "POST /score", "POST /vectors",
		"POST /cache/reconcile", "POST /sweep", "GET /meta", "GET /metrics"} {
		body := request + `, "text": "a"}`
		assert.Equal(t, http.StatusUnauthorized, call(handler, route, body).Code, route)
		assert.Equal(t, http.StatusUnauthorized,
			call(handler, route, body, func(r *http.Request) { r.SetBasicAuth("secret", "other") }).Code, route)
		assert.Equal(t, http.StatusOK,
			call(handler, route, body, func(r *http.Request) { r.SetBasicAuth("", "secret") }).Code, route)
		assert.Equal(t, http.StatusOK, call(handler, route, body,
			func(r *http.Request) { r.Header.Set("Authorization", "Bearer secret") }).Code, route)
	}
	assert.Equal(t, http.StatusNoContent, call(handler, "GET /.well-known/ready", "").Code)
}

// held scores only when told to, or not at all if its caller leaves.
type held struct {
	serving.Engine
	entered, proceed chan struct{}
}

func (h held) Score(ctx context.Context, request reranker.Request) (reranker.Result, error) {
	h.entered <- struct{}{}
	select {
	case <-h.proceed:
	case <-ctx.Done():
	}
	return h.Engine.Score(ctx, request)
}

func TestAFullQueueRefusesAndStoppingDrains(t *testing.T) {
	engine := held{lengths{}, make(chan struct{}), make(chan struct{})}
	handler := routes(engine, "")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	ctx, stop := context.WithCancel(t.Context())
	stopped, answered := make(chan error), make(chan string, 1)
	go func() { stopped <- serving.Serve(ctx, listener, handler) }()
	go func() {
		defer close(answered)
		if response, err := http.Post("http://"+listener.Addr().String()+"/v2/rerank", "",
			strings.NewReader(request+"}")); err == nil {
			defer response.Body.Close()
			body, _ := io.ReadAll(response.Body)
			answered <- string(body)
		}
	}()
	<-engine.entered

	refused := call(handler, "POST /v2/rerank", request+"}")
	assert.Equal(t, http.StatusTooManyRequests, refused.Code)
	assert.Equal(t, "1", refused.Header().Get("Retry-After"))

	stop()
	close(engine.proceed)
	assert.Contains(t, <-answered, "relevance_score")
	assert.NoError(t, <-stopped)
}
