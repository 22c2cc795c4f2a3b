package onnx

import (
	"context"
	"slices"

	"match2/internal/bundle"
)

// Embed returns all-MiniLM-L6-v2's sentence vector of each text, at unit length, whichever models score.
func (e *Engine) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	return e.EmbedWith(ctx, bundle.EnglishVectors, texts)
}

// EmbedWith is Embed with the sentence encoder of "match2-multilingual", or of "match2-v1", which is Embed's.
// The two give vectors of one width, which cannot be compared with each other.
func (e *Engine) EmbedWith(ctx context.Context, model string, texts []string) (vectors [][]float32, err error) {
	err = e.vectors.use(ctx, model, func(m *loaded) error {
		readers, uncached := m.model.(*split).questions, &job{shared: shared{queue: e.queue, cache: newCache(0, nil)}}
		for contents := range slices.Chunk(texts, e.device.windowSize()) {
			var window []*text
			for _, content := range contents {
				window = append(window, newText(readers[0].encoder.orUnknownToken(content), "", "", readers))
			}
			if err := uncached.encode(ctx, priorityFor(estimateTokens(missing(window...)), false), window); err != nil {
				return err
			}
			for _, t := range window {
				vector := make([]float32, readers[0].Features[0].Width)
				copy(viewAs[byte](vector), t.readings[0].values())
				vectors = append(vectors, vector)
			}
		}
		return nil
	})
	return vectors, err
}

// loadForVectors returns a model of one encoder, which cannot score.
func (s shared) loadForVectors(b *bundle.Bundle) (model, error) {
	m := &split{shared: s, bundle: b}
	return m, m.loadEncoders()
}
