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

type loadsAnything struct{}

func (loadsAnything) Load(string) error { return nil }

func TestTheQueryIsEncodedBeforeTheSearchEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := newNode(t, fields{"questionProperties": []any{"title"}, "model": "other"})
		n.params.Tenant = "acme"
		n.scorer.fail = func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }
		prepare := func() {
			params := n.params
			params.AdditionalProperties.ModuleParams = fields{hook.Field: graphQLArguments{}}
			require.NoError(t, n.PrepareQuery(t.Context(), nil, &params))
			synctest.Wait()
		}
		prepare()
		assert.Empty(t, n.scorer.asked(), "replicas are not asked twice")

		n.local = loadsAnything{}
		prepare()
		assert.Equal(t, []reranker.Request{{Model: "other", Query: "reset password", Tenant: "acme"}}, n.scorer.asked())
		for range 1000 {
			prepare()
		}
		assert.Less(t, len(n.scorer.asked()), 1000, "they do not pile up behind a busy engine")
	})
}
