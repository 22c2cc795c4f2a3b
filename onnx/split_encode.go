package onnx

import (
	"context"
	"time"

	"match2/onnx/internal/tokenizer"
	"match2/reranker"
)

const (
	// noWords stands in for a text that must have a token and has none.
	noWords = "[UNK]"
	// fewMisses is how many texts a window may encode without waiting for a turn.
	fewMisses = 8
)

// miss is a text that the cache lacks.
type miss struct {
	key      cacheKey
	sequence tokenizer.Sequence
	cut      bool
	result   *encoding
}

// encodeQuery keeps the query out of the cache and of the candidates' batches,
// so that it is the same to the last bit whatever else is cached.
func (j *job) encodeQuery(ctx context.Context, query string) (encoding, error) {
	encodings, misses := j.lookUp([]text{{query, j.bundle.Tokens.Question}}, nil)
	if len(misses) == 0 {
		return nil, errNoTokens
	}
	err := j.encode(ctx, j.encoder, misses, nil)
	return encodings[0], err
}

// withCandidates passes on the encodings of a window of candidates, which use must not keep.
func (j *job) withCandidates(ctx context.Context, window []reranker.Candidate, use func(questions, answers []encoding) error) error {
	var texts distinct[text]
	questionPlaces, answerPlaces := make([]int, len(window)), make([]int, len(window))
	for i, candidate := range window {
		questionPlaces[i] = texts.add(text{j.encoder.orNoWords(candidate.Question), j.bundle.Tokens.Question})
		answerPlaces[i] = texts.add(text{candidate.Answer, j.bundle.Tokens.Answer})
	}
	encodings, misses := j.lookUp(texts.values, j.cache)
	// Background work could hold a turn for ever, and a few misses are not worth the wait.
	if !j.background && len(misses) > fewMisses {
		if err := j.workers.turns.Acquire(ctx, 1); err != nil {
			return err
		}
		defer j.workers.turns.Release(1)
	}
	if err := j.encode(ctx, j.encoder, misses, j.cache); err != nil {
		return err
	}
	return use(pick(encodings, questionPlaces), pick(encodings, answerPlaces))
}

// lookUp returns the encodings that take no encoder. The others are nil until their misses are encoded.
func (j *job) lookUp(texts []text, cache *cache) (encodings []encoding, misses []miss) {
	defer addTimeSince(&j.stats.EncodeSeconds, time.Now())
	keys := make([]cacheKey, len(texts))
	for i, t := range texts {
		keys[i] = keyOf(j.bundle.ID, t)
	}
	encodings = cache.getAll(keys)
	for i, t := range texts {
		var cut bool
		if encodings[i] != nil {
			j.stats.CachedTexts++
			cut = encodings[i].cut()
		} else if ids, isCut := j.encoder.tokenizer.Encode(t.content, t.limit); len(ids) == 0 {
			encodings[i] = newEncoding(0, false, 0)
		} else {
			cut = isCut
			misses = append(misses, miss{keys[i], j.encoder.tokenizer.Single(ids), cut, &encodings[i]})
		}
		if cut {
			j.stats.CutTexts++
		}
	}
	return encodings, misses
}

// encode caches each batch as it ends, so a cancelled request still leaves its work for the next.
func (j *job) encode(ctx context.Context, with encoder, misses []miss, cache *cache) error {
	defer addTimeSince(&j.stats.EncodeSeconds, time.Now())
	batches := with.batchesOf(sequencesOf(misses))
	stats := make([]reranker.Stats, len(batches))
	err := j.workers.each(ctx, len(batches), j.background, func(i int) error {
		batch := pick(misses, batches[i])
		if cache != nil {
			defer j.encodingNow.claim(batch)()
		}
		return j.encodeBatch(with, batch, cache, &stats[i])
	})
	for _, part := range stats {
		j.stats.Add(part)
	}
	return err
}

// encodeBatch looks in the cache again: another request may have missed the same texts.
func (m *split) encodeBatch(with encoder, batch []miss, cache *cache, stats *reranker.Stats) error {
	var left []miss
	for _, missed := range batch {
		var cached bool
		if *missed.result, cached = cache.get(missed.key); cached {
			stats.CachedTexts++
		} else {
			left = append(left, missed)
		}
	}
	if len(left) == 0 {
		return nil
	}
	outputs, err := with.encode(sequencesOf(left))
	if err != nil {
		return err
	}
	for row, missed := range left {
		tokens := len(missed.sequence.IDs) - 2
		e := newEncoding(tokens, missed.cut, featureBytes(m.bundle.Features, tokens))
		if *missed.result, err = e.appendRow(m.bundle.Features, outputs, row, len(left), len(left[0].sequence.IDs)); err != nil {
			return err
		}
		cache.put(missed.key, *missed.result)
		stats.EncodedTexts++
		stats.Tokens += tokens + 2
	}
	return nil
}

func sequencesOf(misses []miss) []tokenizer.Sequence {
	sequences := make([]tokenizer.Sequence, len(misses))
	for i, missed := range misses {
		sequences[i] = missed.sequence
	}
	return sequences
}
