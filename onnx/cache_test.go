package onnx

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"match2/reranker"
)

func EncodingsInMemory(e *Engine) int { return e.cache.memory.EstimatedSize() }

func TestEncodingsLeaveMemoryAfterTheirLastUse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		resources := shared{cache: newCache(1<<20, nil)}
		memory := resources.cache.memory
		defer memory.StopAllGoroutines()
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
