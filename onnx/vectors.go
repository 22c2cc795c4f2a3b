package onnx

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"match2/internal/bundle"
	"match2/reranker"
)

// vectors makes sentence vectors, with encoders of its own that are loaded on first use.
type vectors struct {
	shared
	home bundle.Home

	inUse    sync.RWMutex // Closing waits for it.
	closed   bool
	encoders map[string]*lazyEncoder // by model
}

type lazyEncoder struct {
	loading sync.Mutex
	encoder *encoder
}

func newVectors(home bundle.Home, resources shared) *vectors {
	encoders := map[string]*lazyEncoder{bundle.EnglishVectors: {}, bundle.Multilingual: {}}
	return &vectors{shared: resources, home: home, encoders: encoders}
}

func (v *vectors) embed(ctx context.Context, model string, contents []string) (embedded [][]float32, err error) {
	v.inUse.RLock()
	defer v.inUse.RUnlock()
	if v.closed {
		return nil, errClosed
	}
	e, err := v.loadedEncoder(model)
	if err != nil {
		return nil, err
	}
	uncached := &job{shared: shared{queue: v.queue, cache: newCache(0, nil)}}
	for window := range slices.Chunk(contents, v.device.windowSize()) {
		texts := make([]*text, len(window))
		for i, content := range window {
			texts[i] = newText(e.orUnknownToken(content), "", "", []reader{{&e.Questions, e}})
		}
		if err := uncached.encode(ctx, priorityFor(estimateTokens(missing(texts...)), false), texts); err != nil {
			return nil, err
		}
		for _, t := range texts {
			vector := make([]float32, e.Questions.Features[0].Width)
			copy(viewAs[byte](vector), t.readings[0].values())
			embedded = append(embedded, vector)
		}
	}
	return embedded, nil
}

func (v *vectors) loadedEncoder(model string) (*encoder, error) {
	lazy := v.encoders[model]
	if lazy == nil {
		return nil, fmt.Errorf("%w: sentence vectors come from %s or %s, not %q",
			reranker.ErrInvalid, bundle.EnglishVectors, bundle.Multilingual, model)
	}
	lazy.loading.Lock()
	defer lazy.loading.Unlock()
	if lazy.encoder != nil {
		return lazy.encoder, nil
	}
	described, err := v.home.Vectors(model)
	if err == nil {
		lazy.encoder, err = loadEncoder(model, described, v.device, featureNames(described)...)
	}
	return lazy.encoder, err
}

func (v *vectors) close() {
	v.inUse.Lock()
	defer v.inUse.Unlock()
	for _, lazy := range v.encoders {
		closeAll([]*encoder{lazy.encoder})
		lazy.encoder = nil
	}
	v.closed = true
}
