package onnx

import (
	"context"
	"math"
	"slices"
	"time"

	"match2/internal/bundle"
	"match2/onnx/internal/tokenizer"
	"match2/onnx/internal/words"
	"match2/reranker"
)

// reader is an encoder as it reads one kind of text: questions, or answers.
type reader struct {
	bundle.InputSpec
	encoder *encoder
}

// read returns at most limit tokens of a text. A reader with segments also returns the words that they make up.
func (r reader) read(content string, limit int) (ids []int64, own []words.Word, truncated bool) {
	if r.Segments == 0 {
		ids, truncated = r.encoder.tokenizer.Encode(content, limit)
		return ids, nil, truncated
	}
	tokenize := func(word string) []int64 {
		ids, _ := r.encoder.tokenizer.Encode(word, math.MaxInt)
		return ids
	}
	own, truncated = words.Read(content, tokenize, limit)
	return words.IDs(own), own, truncated
}

// text is a query, a question or an answer, with its encoding by each reader.
type text struct {
	content   string
	question  string // of an answer
	readers   []reader
	encodings []encoding // by reader; nil until it is encoded
}

func newText(content, question string, readers []reader) *text {
	return &text{content, question, readers, make([]encoding, len(readers))}
}

// empty is true of a text in which some encoder finds nothing to read, and of one that none reads.
func (t *text) empty() bool {
	return len(t.readers) == 0 || slices.ContainsFunc(t.encodings, func(e encoding) bool { return e.rows() == 0 })
}

// rows is the most tokens or segments that any of its encodings has.
func (t *text) rows() (rows int) {
	for _, e := range t.encodings {
		rows = max(rows, e.rows())
	}
	return rows
}

func (t *text) truncated() bool { return slices.ContainsFunc(t.encodings, encoding.truncated) }

func (t *text) key(r reader, tenant string) cacheKey {
	if r.Context > 0 {
		return keyOf(r.ID, tenant, r.Tokens, t.question, t.content)
	}
	return keyOf(r.ID, tenant, r.Tokens, t.content)
}

// miss is an encoding that the cache lacks.
type miss struct {
	reader
	text      *text
	result    *encoding
	key       cacheKey
	sequence  tokenizer.Sequence
	words     []words.Word
	truncated bool
	encoded   bool // by this job, and not by another meanwhile
}

// job is one request's work of encoding texts one by one.
type job struct {
	shared
	tenant     string
	background bool
	stats      reranker.Stats
}

func addTimeSince(seconds *float64, start time.Time) { *seconds += time.Since(start).Seconds() }

// encodeUncached neither reads nor fills the cache.
func (j *job) encodeUncached(ctx context.Context, level priority, texts ...*text) error {
	return j.encode(ctx, level.orBackground(j.background), texts, j.lookUp(texts, nil), nil)
}

// lookUp gives the texts the encodings that are cached, and returns the others.
func (j *job) lookUp(texts []*text, cache *cache) []*miss {
	defer addTimeSince(&j.stats.EncodeSeconds, time.Now())
	var wanted []*miss
	var keys []cacheKey
	for _, t := range texts {
		for i, r := range t.readers {
			if t.content == "" {
				t.encodings[i] = newEncoding(0, false, 0)
				continue
			}
			key := t.key(r, j.tenant)
			wanted = append(wanted, &miss{reader: r, text: t, result: &t.encodings[i], key: key})
			keys = append(keys, key)
		}
	}
	for i, cached := range cache.getAll(keys) {
		*wanted[i].result = cached
	}
	return slices.DeleteFunc(wanted, (*miss).done)
}

func (m *miss) done() bool { return *m.result != nil }

// encode caches each batch as it ends, so a cancelled request still leaves its work for the next.
func (j *job) encode(ctx context.Context, level priority, texts []*text, misses []*miss, cache *cache) error {
	defer addTimeSince(&j.stats.EncodeSeconds, time.Now())
	defer j.count(texts, misses)
	err := j.workers.each(ctx, len(misses), level, func(i int) error {
		misses[i].tokenize()
		return nil
	})
	if err != nil {
		return err
	}
	batches := batchesByEncoder(slices.DeleteFunc(slices.Clone(misses), (*miss).done))
	return j.workers.each(ctx, len(batches), level, func(i int) error {
		if cache != nil {
			defer j.inflight.acquire(batches[i])()
		}
		return encodeBatch(batches[i], cache)
	})
}

func (m *miss) tokenize() {
	var ids, context []int64
	if ids, m.words, m.truncated = m.read(m.text.content, m.Tokens); len(ids) == 0 {
		*m.result = newEncoding(0, false, 0)
		return
	}
	if m.Context > 0 {
		context, _, _ = m.read(m.text.question, m.Context)
	}
	m.sequence = m.encoder.tokenizer.After(context, ids)
}

func batchesByEncoder(misses []*miss) (batches [][]*miss) {
	var encoders distinct[*encoder]
	for _, m := range misses {
		encoders.add(m.encoder)
	}
	for _, e := range encoders.values {
		own := slices.DeleteFunc(slices.Clone(misses), func(m *miss) bool { return m.encoder != e })
		for _, indices := range e.batchesOf(sequencesOf(own)) {
			batches = append(batches, pick(own, indices))
		}
	}
	return batches
}

// encodeBatch looks in the cache again: another request may have missed the same texts.
func encodeBatch(batch []*miss, cache *cache) error {
	for _, m := range batch {
		*m.result, _ = cache.get(m.key)
	}
	if batch = slices.DeleteFunc(slices.Clone(batch), (*miss).done); len(batch) == 0 {
		return nil
	}
	enc := batch[0].encoder
	outputs, err := enc.encode(sequencesOf(batch))
	if err != nil {
		return err
	}
	for row, m := range batch {
		own := encoderOutput{enc.outputs, outputs, row, len(batch), len(batch[0].sequence.IDs)}
		if *m.result, err = m.encodingFrom(own); err != nil {
			return err
		}
		cache.put(m.key, *m.result)
		m.encoded = true
	}
	return nil
}

// count counts each text once, however many encoders read it.
func (j *job) count(texts []*text, misses []*miss) {
	encoded := map[*text]bool{}
	for _, m := range misses {
		if m.encoded {
			encoded[m.text] = true
			j.stats.Tokens += len(m.sequence.IDs)
		}
	}
	for _, t := range texts {
		if slices.ContainsFunc(t.encodings, func(e encoding) bool { return e == nil }) {
			continue // The job was cancelled.
		}
		if encoded[t] {
			j.stats.EncodedTexts++
		} else if !t.empty() {
			j.stats.CachedTexts++
		}
		if t.truncated() {
			j.stats.CutTexts++
		}
	}
}

func sequencesOf(misses []*miss) []tokenizer.Sequence {
	sequences := make([]tokenizer.Sequence, len(misses))
	for i, m := range misses {
		sequences[i] = m.sequence
	}
	return sequences
}
