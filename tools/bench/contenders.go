package bench

import (
	"fmt"
	"slices"

	"match2/internal/bundle"
	"match2/reranker"
)

// host is the process in which a contender runs.
type host int

const (
	inEngine host = iota
	inPython
	inWeaviate
)

// caching is where a contender must find its candidates' encodings.
type caching int

const (
	nowhere caching = iota
	inMemory
	onDisk
)

type contender struct {
	name, title      string
	host             host
	model, precision string // in Weaviate, no model means no rerank
	caching          caching
	questionOnly     bool
	ownVector        bool // the client sends the query's vector
}

const (
	match2       = reranker.DefaultModel
	crossEncoder = "cross-encoder"
)

// Those that the aims compare.
const (
	cached               = "cached"
	uncached             = "uncached"
	sentenceTransformers = "sentence-transformers"
	questionInt8         = "question-int8"
	questionBatched      = "question-int8-batched"
	questionFloat16      = "question-fp16"
	hybrid               = "hybrid"
	hybridRerank         = "hybrid-rerank"
	vector               = "vector"
	vectorRerank         = "vector-rerank"
)

var contenders = []contender{
	{name: cached, title: "Match², cached in memory", model: match2, caching: inMemory},
	{name: "disk", title: "Match², cached on disk only (in the page cache)", model: match2, caching: onDisk},
	{name: uncached, title: "Match², nothing cached", model: match2},
	{name: sentenceTransformers, title: "Cross-encoder, question + answer, CrossEncoder.predict", host: inPython, model: sentenceTransformers},
	{name: "onnx-fp32", title: "Cross-encoder, question + answer, our engine", model: crossEncoder, precision: bundle.Float32},
	{name: "onnx-fp16", title: "Cross-encoder, question + answer, our engine on CUDA", model: crossEncoder, precision: bundle.Float16},
	{name: "onnx-int8", title: "Cross-encoder, question + answer, our engine", model: crossEncoder, precision: bundle.Int8},
	{name: questionFloat16, title: "Cross-encoder, question alone, our engine on CUDA", model: crossEncoder, precision: bundle.Float16, questionOnly: true},
	{name: questionInt8, title: "Cross-encoder, question alone, our engine, one pair a run", model: crossEncoder, precision: bundle.Int8, questionOnly: true},
	{name: questionBatched, title: "Cross-encoder, question alone, ONNX Runtime in Python, batched by length", host: inPython, model: "batched-int8", questionOnly: true},
	{name: hybrid, title: "Hybrid query in Weaviate, vectorizer included", host: inWeaviate},
	{name: hybridRerank, title: "Hybrid query in Weaviate, vectorizer included, cached rerank", host: inWeaviate, model: match2, caching: inMemory},
	{name: vector, title: "Hybrid query in Weaviate, vector from the client", host: inWeaviate, ownVector: true},
	{name: vectorRerank, title: "Hybrid query in Weaviate, vector from the client, cached rerank", host: inWeaviate, model: match2, caching: inMemory, ownVector: true},
}

// choose returns the named contenders, or else all that suit the device.
func choose(names []string, device string) []contender {
	return slices.DeleteFunc(slices.Clone(contenders), func(c contender) bool {
		if len(names) > 0 {
			return !slices.Contains(names, c.name)
		}
		return c.precision == bundle.Float16 && device == cpu
	})
}

// verify refuses a round in which the cache did not do what the contender's name says.
func (c contender) verify(o outcome) error {
	switch requests := len(o.Milliseconds); {
	case c.caching == nowhere && o.Stats.CachedTexts > 0:
		return fmt.Errorf("%d texts came from a cache", o.Stats.CachedTexts)
	case c.caching != nowhere && o.Stats.EncodedTexts != requests:
		return fmt.Errorf("%d texts were encoded for %d queries, where only the queries should be", o.Stats.EncodedTexts, requests)
	case c.caching == inMemory && o.DiskReads > 0:
		return fmt.Errorf("%d texts came from the disk; raise MATCH2_CACHE_SIZE", o.DiskReads)
	// A few may still be in the store's queue for writing.
	case c.caching == onDisk && 10*o.DiskReads < 9*o.Stats.CachedTexts:
		return fmt.Errorf("only %d of %d texts came from the disk", o.DiskReads, o.Stats.CachedTexts)
	}
	return nil
}
