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

// shared is what an engine's models have in common.
type shared struct {
	device   device
	workers  *workers
	cache    *cache
	queries  *cache // the latest, so that one can be encoded while its search runs
	inflight inflight
}

func (s shared) load(b *bundle.Bundle) (model, error) {
	switch b.Kind {
	case bundle.Joint:
		return loadJoint(b, s)
	case bundle.CrossEncoder:
		return loadCrossEncoder(b, s)
	default:
		return loadSplit(b, s)
	}
}

// closeAll frees those of a model's parts that were loaded.
func closeAll(encoders []*encoder, graphs ...*graph) {
	for _, e := range encoders {
		if e != nil {
			e.close()
		}
	}
	for _, g := range graphs {
		if g != nil {
			g.close()
		}
	}
}
