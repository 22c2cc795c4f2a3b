package onnx

import (
	"slices"
	"sync"
)

// inflight holds the keys that are being encoded, so that concurrent misses of a text share one encoding.
type inflight struct {
	changed *sync.Cond
	held    map[cacheKey]bool
}

func newInflight() inflight { return inflight{sync.NewCond(new(sync.Mutex)), map[cacheKey]bool{}} }

// acquire waits until none of the batch's keys is in flight. The wait is at most one batch's run.
func (c inflight) acquire(batch []*miss) (release func()) {
	c.changed.L.Lock()
	defer c.changed.L.Unlock()
	for slices.ContainsFunc(batch, func(missed *miss) bool { return c.held[missed.key] }) {
		c.changed.Wait()
	}
	for _, missed := range batch {
		c.held[missed.key] = true
	}
	return func() {
		c.changed.L.Lock()
		defer c.changed.L.Unlock()
		for _, missed := range batch {
			delete(c.held, missed.key)
		}
		c.changed.Broadcast()
	}
}
