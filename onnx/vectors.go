package onnx

import (
	"context"
	"slices"
	"sync"

	"match2/internal/bundle"
)

// vectors makes sentence vectors, with an encoder of its own that is loaded on first use.
type vectors struct {
	shared
	home bundle.Home

	inUse   sync.RWMutex // Closing waits for it.
	closed  bool
	loading sync.Mutex
	encoder *encoder
}

func (v *vectors) embed(ctx context.Context, contents []string) (embedded [][]float32, err error) {
	v.inUse.RLock()
	defer v.inUse.RUnlock()
	if v.closed {
		return nil, errClosed
	}
	e, err := v.loadedEncoder()
	if err != nil {
		return nil, err
	}
	for window := range slices.Chunk(contents, windowSize) {
		texts := make([]*text, len(window))
		for i, content := range window {
			texts[i] = newText(e.orNoWords(content), "", []reader{{e.Questions, e}})
		}
		if err := (&job{shared: v.shared}).encodeUncached(ctx, laneFor(len(contents)), texts...); err != nil {
			return nil, err
		}
		for _, t := range texts {
			vector := make([]float32, e.Questions.Features[0].Width)
			copy(viewAs[byte](vector), t.encodings[0].values())
			embedded = append(embedded, vector)
		}
	}
	return embedded, nil
}

func (v *vectors) loadedEncoder() (*encoder, error) {
	v.loading.Lock()
	defer v.loading.Unlock()
	if v.encoder != nil {
		return v.encoder, nil
	}
	described, err := v.home.Vectors()
	if err == nil {
		v.encoder, err = loadEncoder(bundle.VectorsModel, described, v.device, featureNames(described))
	}
	return v.encoder, err
}

func (v *vectors) close() {
	v.inUse.Lock()
	defer v.inUse.Unlock()
	closeAll([]*encoder{v.encoder})
	v.closed, v.encoder = true, nil
}
