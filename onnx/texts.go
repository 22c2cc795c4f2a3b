package onnx

import (
	"math"
	"slices"

	"match2/internal/bundle"
	"match2/onnx/internal/tokenizer"
	"match2/onnx/internal/words"
)

// bytesPerToken estimates the work that a text takes, before it is tokenized.
const bytesPerToken = 4

// reader is an encoder as it reads one kind of text: questions, or answers.
type reader struct {
	*bundle.InputSpec
	encoder *encoder
}

// read returns at most limit tokens of a text. A reader with segments also returns the words that they make up.
func (r reader) read(text *words.Text, limit int) (ids []int64, own []words.Word, truncated bool) {
	if r.Segments == 0 {
		ids, truncated = r.encoder.tokenizer.Encode(text.Written, limit)
		return ids, nil, truncated
	}
	tokenize := func(word string) []int64 {
		ids, _ := r.encoder.tokenizer.Encode(word, math.MaxInt)
		return ids
	}
	own, truncated = text.Read(tokenize, limit)
	return words.IDs(own), own, truncated
}

// text is a query, a question or an answer.
type text struct {
	words.Text
	question string     // of an answer
	readings []*reading // one for each of its readers
}

// reading is a text as one encoder reads it.
type reading struct {
	reader
	encoding // nil until it is found or made
	text     *text
	key      cacheKey // zero for an empty text

	// These are set only if the cache lacked it.
	sequence tokenizer.Sequence
	words    []words.Word
	cut      bool
	encoded  bool // by this job, and not by another meanwhile
}

func newText(content, question, tenant string, readers []reader) *text {
	t := &text{Text: words.Text{Written: content}, question: question}
	for _, r := range readers {
		read := &reading{reader: r, text: t}
		switch {
		case content == "":
			read.encoding = newEncoding(0, false, 0)
		case r.Context > 0:
			read.key = keyOf(r.ID, tenant, r.Tokens, question, content)
		default:
			read.key = keyOf(r.ID, tenant, r.Tokens, content)
		}
		t.readings = append(t.readings, read)
	}
	return t
}

// empty is true of a text in which some encoder finds nothing to read, and of one that none reads.
func (t *text) empty() bool {
	return len(t.readings) == 0 || slices.ContainsFunc(t.readings, func(r *reading) bool { return r.rows() == 0 })
}

func (t *text) truncated() bool { return slices.ContainsFunc(t.readings, (*reading).truncated) }

// mostRows is the most tokens or segments that any of the encodings has.
func mostRows(readings []*reading) (rows int) {
	for _, r := range readings {
		rows = max(rows, r.rows())
	}
	return rows
}

// missing returns the readings that have no encoding yet.
func missing(texts ...*text) (misses []*reading) {
	for _, t := range texts {
		for _, r := range t.readings {
			if r.encoding == nil {
				misses = append(misses, r)
			}
		}
	}
	return misses
}

func estimateTokens(readings []*reading) (tokens int) {
	for _, r := range readings {
		tokens += min(len(r.text.Written)/bytesPerToken, r.Tokens)
	}
	return tokens
}

// tokenize gives the reading its sequence, or an empty encoding if there is nothing to read.
func (r *reading) tokenize() {
	var ids, context []int64
	if ids, r.words, r.cut = r.read(&r.text.Text, r.Tokens); len(ids) == 0 {
		r.encoding = newEncoding(0, false, 0)
		return
	}
	if r.Context > 0 {
		context, _, _ = r.read(&words.Text{Written: r.text.question}, r.Context)
	}
	r.sequence = r.encoder.tokenizer.After(context, ids)
}

// task encodes the reading, and caches it as its batch ends, so a cancelled request leaves its work for the next.
func (r *reading) task(cache *cache) *task {
	t := &task{encoder: r.encoder.network, sequence: r.sequence}
	t.finish = func(outputs values) (err error) {
		if r.encoding, err = r.encodingFrom(outputs); err == nil {
			r.encoded = true
			cache.put(r.key, r.encoding)
		}
		return err
	}
	if cache.memory != nil {
		t.key, t.cached = r.key, func() bool {
			r.encoding = cache.fromMemory(r.key)
			return r.encoding != nil
		}
	}
	return t
}
