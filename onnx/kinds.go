package onnx

import (
	"context"

	"match2/internal/bundle"
	"match2/reranker"
)

// model is a bundle of any kind.
type model interface {
	load() error
	score(ctx context.Context, request reranker.Request) (reranker.Result, error)
	close()
}

// shared is what an engine's models have in common.
type shared struct {
	device  device
	queue   *queue
	slots   [priorityBackground]chan struct{} // for job.hold
	cache   *cache
	queries *cache // the latest, so that one can be encoded while its search runs
}

func (s shared) loadModel(b *bundle.Bundle) (model, error) {
	var m model = &split{shared: s, bundle: b}
	switch b.Kind {
	case bundle.Joint:
		m = &joint{shared: s, bundle: b}
	case bundle.CrossEncoder:
		m = &crossEncoder{shared: s, bundle: b}
	}
	if err := m.load(); err != nil {
		m.close()
		return nil, err
	}
	return m, nil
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
