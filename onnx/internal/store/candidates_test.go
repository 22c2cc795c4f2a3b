package store

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/reranker"
)

func TestASourceThatStopsSweepingIsLeftToTheOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := filled(t, 1)
		seenByAnother := func() []reranker.Scope {
			scopes, err := s.Scopes("another")
			require.NoError(t, err)
			return scopes
		}
		for range 3 {
			time.Sleep(abandonAfter / 2)
			assert.Empty(t, seenByAnother())
			_, err := s.Scopes(forum.Source)
			require.NoError(t, err)
		}
		time.Sleep(abandonAfter + time.Second)
		assert.Equal(t, []reranker.Scope{forum.Scope}, seenByAnother())
	})
}
