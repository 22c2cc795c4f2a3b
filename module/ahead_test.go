package module

import (
	"context"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/module/hook"
	"match2/reranker"
)

// busyEngine passes on the queries that it is asked to encode, and never finishes them.
type busyEngine chan reranker.Query

func (busyEngine) Load(string) error { return nil }

func (e busyEngine) EncodeQuery(ctx context.Context, query reranker.Query) (int, error) {
	e <- query
	<-ctx.Done()
	return 0, ctx.Err()
}

func TestTheQueryIsEncodedBeforeTheSearchEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := newNode(t, fields{"questionProperties": []any{"title"}, "model": "other"})
		n.params.Tenant = "acme"
		prepare := func() {
			params := n.params
			params.AdditionalProperties.ModuleParams = fields{hook.Field: graphQLArguments{}}
			require.NoError(t, n.PrepareQuery(t.Context(), nil, &params))
			synctest.Wait()
		}
		prepare()
		assert.Empty(t, n.scorer.asked(), "replicas are not asked twice")

		engine := make(busyEngine, 1000)
		n.local = engine
		prepare()
		assert.Equal(t, reranker.Query{Model: "other", Text: "reset password", Tenant: "acme", Followed: true},
			<-engine)
		for range cap(engine) {
			prepare()
		}
		assert.Less(t, len(engine), cap(engine), "they do not pile up behind a busy engine")
	})
}
