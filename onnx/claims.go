package onnx

import (
	"slices"
	"sync"
)

// claims holds the keys that are being encoded, so that concurrent misses of a text share one encoding.
type claims struct {
	changed *sync.Cond
	held    map[cacheKey]bool
}

func newClaims() claims { return claims{sync.NewCond(new(sync.Mutex)), map[cacheKey]bool{}} }

// claim waits until nobody holds any of the batch's keys. That is short: a holder is running one batch.
func (c claims) claim(batch []*miss) (release func()) {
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
