package onnx

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/onnx/internal/store"
	"match2/reranker"
)

func EncodingsInMemory(e *Engine) int { return e.cache.memory.EstimatedSize() }

// BytesInMemory first does the evictions that are pending.
func BytesInMemory(e *Engine) uint64 {
	e.cache.memory.CleanUp()
	return e.cache.memory.WeightedSize()
}

func TestEncodingsLeaveMemoryAfterTheirLastUse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCache(1<<20, nil)
		memory := c.memory
		defer c.close()
		followed := c.forRequest(reranker.Request{Followed: true})
		live, deleted, foreign := cacheKey{1}, cacheKey{2}, cacheKey{3}
		followed.put(live, encoding("live"))
		followed.put(deleted, encoding("deleted"))
		c.forRequest(reranker.Request{}).put(foreign, encoding("foreign"))

		for range 2 {
			time.Sleep(29 * time.Second)
			assert.NotNil(t, followed.fromMemory(live))
		}
		synctest.Wait()
		assert.Equal(t, 2, memory.EstimatedSize(), "within a minute, and without being asked for")
		time.Sleep(30 * time.Minute)
		assert.Equal(t, 1, memory.EstimatedSize())
		time.Sleep(31 * time.Minute)
		assert.Zero(t, memory.EstimatedSize())
	})
}

func TestAnotherClientDoesNotKeepAFollowedTextInMemory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCache(1<<20, openStore(Config{CacheBytes: 1 << 20}))
		defer c.close()
		other := c.forRequest(reranker.Request{})
		encodedFirst, stored := cacheKey{1}, cacheKey{2}

		other.put(encodedFirst, encoding("encoded before its collection was followed"))
		require.NotNil(t, c.forRequest(reranker.Request{Followed: true}).fromMemory(encodedFirst))

		candidate := store.Candidate{ID: 1, Encodings: map[cacheKey][]byte{stored: []byte("stored")}}
		require.NoError(t, c.store.Put(store.Owner{}, []store.Candidate{candidate}))
		require.NotNil(t, other.getAll([]cacheKey{stored})[0])

		time.Sleep(time.Minute)
		synctest.Wait()
		assert.Zero(t, c.memory.EstimatedSize())
	})
}
