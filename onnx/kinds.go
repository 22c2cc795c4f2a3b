package onnx

import (
	"context"

	"match2/internal/bundle"
	"match2/reranker"
)

// model is a loaded bundle of any kind.
type model interface {
	score(ctx context.Context, request reranker.Request) (reranker.Result, error)
	close()
}

func load(b *bundle.Bundle, on device, workers *workers, cache *cache) (model, error) {
	switch b.Kind {
	case bundle.Split:
		return loadSplit(b, on, workers, cache)
	case bundle.Joint:
		return loadJoint(b, on, workers, cache)
	default:
		return loadCrossEncoder(b, on, workers)
	}
}
