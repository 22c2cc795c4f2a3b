package onnx

import (
	"context"
	"fmt"
	"slices"
	"time"

	"match2/internal/bundle"
	"match2/internal/wordpiece"
	"match2/reranker"
)

const (
	// noWords stands in for a text that must have a token and has none.
	noWords       = "[UNK]"
	pooledFeature = "pooled"
)

// encodeQuery keeps the query out of the cache and of the candidates' batches,
// so that it is the same to the last bit whatever else is cached.
func (j *job) encodeQuery(ctx context.Context, query string) (*encoding, error) {
	encodings, err := j.encode(ctx, []text{{query, j.bundle.Tokens.Question}}, nil)
	if err != nil {
		return nil, err
	}
	if encodings[0].tokens == 0 {
		return nil, errNoTokens
	}
	return encodings[0], nil
}

func (j *job) encodeCandidates(ctx context.Context, candidates []reranker.Candidate) (questions, answers []*encoding, err error) {
	var texts distinct[text]
	questionPlaces, answerPlaces := make([]int, len(candidates)), make([]int, len(candidates))
	for i, candidate := range candidates {
		questionPlaces[i] = texts.add(text{j.orNoWords(candidate.Question), j.bundle.Tokens.Question})
		answerPlaces[i] = texts.add(text{candidate.Answer, j.bundle.Tokens.Answer})
	}
	encodings, err := j.encode(ctx, texts.values, j.cache)
	if err != nil {
		return nil, nil, err
	}
	return pick(encodings, questionPlaces), pick(encodings, answerPlaces), nil
}

func (m *split) orNoWords(content string) string {
	if _, hasTokens := m.encoder.tokenizer.Encode(content, 0); !hasTokens {
		return noWords
	}
	return content
}

// encode caches each batch as it ends, so a cancelled request still leaves its work for the next.
func (j *job) encode(ctx context.Context, texts []text, cache *cache) ([]*encoding, error) {
	defer addTimeSince(&j.stats.EncodeSeconds, time.Now())
	encodings := make([]*encoding, len(texts))
	var missing []*encoding
	var keys []cacheKey
	var sequences []wordpiece.Sequence
	for i, t := range texts {
		key := keyOf(j.bundle.ID, t)
		e, cached := cache.get(key)
		if cached {
			j.stats.CachedTexts++
		} else {
			ids, cut := j.encoder.tokenizer.Encode(t.content, t.limit)
			if e = (&encoding{tokens: len(ids), cut: cut}); e.tokens > 0 {
				missing, keys, sequences = append(missing, e), append(keys, key), append(sequences, j.encoder.tokenizer.Single(ids))
				j.stats.EncodedTexts++
				j.stats.Tokens += e.tokens + 2
			}
		}
		if encodings[i] = e; e.cut {
			j.stats.CutTexts++
		}
	}
	batches := j.encoder.batchesOf(sequences)
	return encodings, j.workers.each(ctx, len(batches), j.background, func(i int) error {
		batch := pick(sequences, batches[i])
		outputs, err := j.encoder.encode(batch)
		if err != nil {
			return err
		}
		for row, place := range batches[i] {
			if err := missing[place].fill(j.bundle.Features, outputs, row, len(batch), len(batch[0].IDs)); err != nil {
				return err
			}
			cache.put(keys[place], missing[place])
		}
		return nil
	})
}

func (m *split) embed(ctx context.Context, contents []string) ([][]float32, error) {
	pooled := slices.IndexFunc(m.bundle.Features, func(f bundle.Feature) bool { return f.Name == pooledFeature })
	if pooled < 0 {
		return nil, fmt.Errorf("model %q gives no sentence vectors: it has no feature %q", m.bundle.Name, pooledFeature)
	}
	var vectors [][]float32
	for window := range slices.Chunk(contents, windowSize) {
		texts := make([]text, len(window))
		for i, content := range window {
			texts[i] = text{m.orNoWords(content), m.bundle.Tokens.Embedding}
		}
		encodings, err := (&job{split: m}).encode(ctx, texts, nil)
		if err != nil {
			return nil, err
		}
		for _, e := range encodings {
			vectors = append(vectors, e.features[pooled])
		}
	}
	return vectors, nil
}
