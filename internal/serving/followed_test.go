package serving_test

import (
	"context"
	"log/slog"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/internal/serving"
	"match2/internal/sweep"
	"match2/reranker"
)

func TestNoRouteQuotesTextThatTheServiceReadFromWeaviate(t *testing.T) {
	stored := reranker.Document{
		Question: "Why?", Answers: []string{"Hello. It is secret."}, Wordings: []string{"A secret?"},
	}
	var asked reranker.Request
	handler := serving.NewHandler(lengths{asked: &asked}, serving.ServiceConfig{
		QueueSize: 1,
		Log:       slog.New(slog.DiscardHandler),
		Lookup: func(context.Context, []string) (map[string][]reranker.Document, error) {
			return map[string][]reranker.Document{stored.Question: {stored}}, nil
		},
	})
	for _, c := range []struct{ route, rest string }{
		{"/v2/rerank", `"documents": ["Why?"]`},
		{"/v1/rerank", `"documents": ["Why?"]`},
		{"/rerank", `"documents": ["Why?"], "property": ""`},
		{"/rerank", `"documents": ["Why?"], "raw_scores": false, "return_documents": true`},
		{"/rerank", `"texts": ["Why?"], "return_text": true`},
	} {
		reply := call(handler, "POST "+c.route, `{"query": "q", `+c.rest+`}`)
		require.Equal(t, http.StatusOK, reply.Code, c)
		require.Equal(t, stored.Candidates(), asked.Candidates, c)
		assert.NotContains(t, reply.Body.String(), "secret", c)
	}
}

func TestAnAnswerThatCannotBeReadIsNotTakenForMissing(t *testing.T) {
	handler := serving.NewHandler(lengths{}, serving.ServiceConfig{
		QueueSize: 1,
		Log:       slog.New(slog.DiscardHandler),
		Lookup: func(context.Context, []string) (map[string][]reranker.Document, error) {
			return nil, assert.AnError
		},
	})
	status := func(document string) int {
		return call(handler, "POST /v2/rerank", `{"query": "q", "documents": [`+document+`]}`).Code
	}
	assert.Equal(t, http.StatusInternalServerError, status(`"Why?"`))
	assert.Equal(t, http.StatusOK, status(`{"question": "Why?"}`), "an object needs no read")
}

func TestAFollowerIsReadyAfterItsFirstSweepEvenIfThatFailed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		unreachable := func(context.Context) ([]sweep.Collection, error) {
			time.Sleep(time.Second)
			return nil, assert.AnError
		}
		sweeper := sweep.New(sweep.Config{Warn: func(error) {}, Source: unreachable})
		handler := serving.NewHandler(lengths{}, serving.ServiceConfig{
			Sweeper: sweeper,
			Lookup:  func(context.Context, []string) (map[string][]reranker.Document, error) { return nil, nil },
		})
		go sweeper.Run(t.Context())
		synctest.Wait()
		assert.Equal(t, http.StatusServiceUnavailable, call(handler, "GET /.well-known/ready", "").Code)
		assert.Equal(t, http.StatusNoContent, call(handler, "GET /.well-known/live", "").Code)
		time.Sleep(2 * time.Second)
		assert.Equal(t, http.StatusNoContent, call(handler, "GET /.well-known/ready", "").Code)
	})
}
