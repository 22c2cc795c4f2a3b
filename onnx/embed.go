package onnx

import (
	"context"
	"fmt"
	"slices"

	"match2/internal/bundle"
)

const pooledFeature = "pooled"

func (m *split) embed(ctx context.Context, contents []string) ([][]float32, error) {
	pooled := slices.IndexFunc(m.bundle.Features, func(f bundle.Feature) bool { return f.Name == pooledFeature })
	if pooled < 0 {
		return nil, fmt.Errorf("model %q gives no sentence vectors: it has no feature %q", m.bundle.Name, pooledFeature)
	}
	exact, err := m.exactEncoder()
	if err != nil {
		return nil, err
	}
	var vectors [][]float32
	for window := range slices.Chunk(contents, windowSize) {
		texts := make([]text, len(window))
		for i, content := range window {
			texts[i] = text{exact.orNoWords(content), m.bundle.Tokens.Embedding}
		}
		job := &job{split: m}
		encodings, misses := job.lookUp(texts, nil)
		if err := job.encode(ctx, exact, misses, nil); err != nil {
			return nil, err
		}
		for _, e := range encodings {
			vector := make([]float32, m.bundle.Features[pooled].Width)
			copy(viewAs[byte](vector), e.feature(m.bundle.Features, pooled))
			vectors = append(vectors, vector)
		}
	}
	return vectors, nil
}

// exactEncoder is in float32 whatever scores: vectors are stored, and must stay comparable between nodes and releases.
func (m *split) exactEncoder() (encoder, error) {
	if m.bundle.Precision == bundle.Float32 {
		return m.encoder, nil
	}
	m.exactMutex.Lock()
	defer m.exactMutex.Unlock()
	var err error
	if m.exact.graph == nil {
		m.exact, err = loadEncoder(m.bundle.In(bundle.Float32), bundle.EncoderGraph, m.encoder.device, featureNames(m.bundle))
	}
	return m.exact, err
}
