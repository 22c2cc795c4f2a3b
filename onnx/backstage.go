package onnx

import (
	"match2/internal/backstage"
	"match2/internal/store"
	"match2/reranker"
)

// private has the methods of an Engine that only our own packages may call.
type private struct{ *Engine }

func init() {
	backstage.EngineOf = func(scorer reranker.Scorer) backstage.Engine {
		if engine, isEngine := scorer.(*Engine); isEngine {
			return private{engine}
		}
		return nil
	}
}

func (e private) StoreStats() store.Stats {
	if !e.cache.hasStore() {
		return store.Stats{}
	}
	return e.cache.disk.Stats()
}
