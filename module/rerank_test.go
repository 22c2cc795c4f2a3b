package module

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/weaviate/weaviate/entities/search"
	rankmodels "github.com/weaviate/weaviate/usecases/modulecomponents/additional/models"
	"github.com/weaviate/weaviate/usecases/modulecomponents/additional/rank"

	"match2/module/hook"
	"match2/reranker"
)

func TestResultsComeBestFirstAndTiesKeepTheSearchsOrder(t *testing.T) {
	results := newNode(t, nil).mustQuery(t, "")
	require.Equal(t, []string{"reset", "invoice", "login"}, namesOf(results))
	id := results[0].QueryID
	assert.NotEmpty(t, id)
	assert.Equal(t, result{
		Name: "reset", Score: 1, AnswerUsed: true, AnswerID: "settings", Passage: "settings",
		Model: "match2", QueryID: id, Cut: []string{},
	}, results[0])
	assert.Equal(t, result{Name: "invoice", Model: "match2", QueryID: id, Cut: []string{}}, results[1])
}

func TestAResultNamesWhatWasCut(t *testing.T) {
	n := newNode(t, nil)
	first := n.mustQuery(t, `query: "hello please reset password"`)[0]
	assert.Equal(t, []string{"query"}, first.Cut)
}

func TestThePassageComesFromTheAnswerThatGaveTheScore(t *testing.T) {
	results := newNode(t, fields{"answerChoice": "best"}).mustQuery(t, `query: "renew"`)
	assert.Equal(t, []string{"login", "renew", "password"},
		[]string{results[0].Name, results[0].AnswerID, results[0].Passage})
}

func TestACallerWhoMayNotReadTheAnswersGetsNoPassage(t *testing.T) {
	for _, onFailure := range []string{"error", "searchOrder"} {
		n := newNode(t, fields{"onFailure": onFailure})
		n.weaviate.forbidden = "Answer"
		results, err := n.query(t, "")
		assert.ErrorContains(t, err, "forbidden")
		assert.Empty(t, results)
		assert.Empty(t, n.weaviate.batchTenants, "no answer is read")
	}
}

func TestGRPCGetsTheStockTypeAndOnlyWhatItSelected(t *testing.T) {
	n := newNode(t, nil)
	n.params.Properties = search.SelectProperties{{Name: "body", IsPrimitive: true}}
	hits, err := n.get(t.Context(), &rank.Params{Query: new("find invoice"), Property: new("title")})
	require.NoError(t, err)
	assert.Equal(t, []*rankmodels.RankResult{{Score: new(1.0)}}, hits[0].AdditionalProperties[hook.Field])
	assert.Equal(t, fields{"body": "for march"}, hits[0].Schema)
}

func TestWhenTheScorerFails(t *testing.T) {
	with := func(err error) func(context.Context) error { return func(context.Context) error { return err } }
	stalling := func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }
	for name, c := range map[string]struct {
		settings fields
		fail     func(context.Context) error
		cause    string // empty if the search's order is kept
	}{
		"by default":            {nil, with(errors.New("out of memory")), "out of memory"},
		"too slowly":            {fields{"timeoutMs": 5}, stalling, `"timeoutMs" is 5`},
		"with a fallback":       {fields{"onFailure": "searchOrder"}, with(errors.New("out of memory")), ""},
		"slow, with a fallback": {fields{"onFailure": "searchOrder", "timeoutMs": 5}, stalling, ""},
		"busy, with a fallback": {fields{"onFailure": "searchOrder"}, with(reranker.ErrBusy), ""},
		"by the caller's fault": {fields{"onFailure": "searchOrder"}, with(reranker.ErrInvalid), "invalid request"},
	} {
		t.Run(name, func(t *testing.T) {
			n := newNode(t, c.settings)
			n.scorer.fail = c.fail
			results, err := n.query(t, "topN: 2")
			if c.cause != "" {
				assert.ErrorContains(t, err, c.cause)
				return
			}
			require.NoError(t, err)
			assert.Equal(t, searchOrder[:2], namesOf(results))
			assert.Equal(t, -1.0, results[0].Score)
			assert.Empty(t, results[0].Model)
		})
	}
}
