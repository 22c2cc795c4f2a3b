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

func TestEncodingsLeaveMemoryAfterTheirLastUse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		resources := shared{cache: newCache(1<<20, nil)}
		memory := resources.cache.memory
		defer resources.cache.close()
		followed := resources.forRequest(reranker.Request{Followed: true}).cache
		live, deleted, foreign := cacheKey{1}, cacheKey{2}, cacheKey{3}
		followed.put(live, encoding("live"))
		followed.put(deleted, encoding("deleted"))
		resources.forRequest(reranker.Request{}).cache.put(foreign, encoding("foreign"))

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
		resources := shared{cache: newCache(1<<20, openStore(Config{CacheBytes: 1 << 20}))}
		defer resources.cache.close()
		other := resources.forRequest(reranker.Request{}).cache
		encodedFirst, stored := cacheKey{1}, cacheKey{2}

		other.put(encodedFirst, encoding("encoded before its collection was followed"))
		_, found := resources.forRequest(reranker.Request{Followed: true}).cache.get(encodedFirst)
		require.True(t, found)

		candidate := store.Candidate{ID: 1, Encodings: map[cacheKey][]byte{stored: []byte("stored")}}
		require.NoError(t, resources.cache.store.Put(store.Owner{}, []store.Candidate{candidate}))
		_, found = other.get(stored)
		require.True(t, found)

		time.Sleep(time.Minute)
		synctest.Wait()
		assert.Zero(t, resources.cache.memory.EstimatedSize())
	})
}
