package bench

import (
	"cmp"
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
	inReplicas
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
	tickets          bool // the query and the questions have ticketTokens
	beside           neighbour
	replicas         int
	process          string // shared by all that name it; empty for one of its own
	long             bool   // a short run leaves it out
}

const (
	match2       = reranker.DefaultModel
	match2V1     = "match2-v1"
	crossEncoder = "cross-encoder"
)

// Those that the aims compare.
const (
	cached               = "cached"
	cachedV1             = "cached-v1"
	besideUncached       = "beside-uncached"
	besideSmall          = "beside-small"
	besideCrossEncoder   = "beside-cross-encoder"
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
	{name: "disk", title: "Match², cached on disk only (in the page cache)", model: match2, caching: onDisk, long: true},
	{name: uncached, title: "Match², nothing cached", model: match2},
	{name: cachedV1, title: "match2-v1, cached in memory", model: match2V1, caching: inMemory},
	{name: "uncached-v1", title: "match2-v1, nothing cached", model: match2V1},
	{name: sentenceTransformers, title: "Cross-encoder, question + answer, CrossEncoder.predict", host: inPython, model: sentenceTransformers},
	{name: "onnx-fp32", title: "Cross-encoder, question + answer, our engine", model: crossEncoder, precision: bundle.Float32, long: true},
	{name: "onnx-fp16", title: "Cross-encoder, question + answer, our engine on CUDA", model: crossEncoder, precision: bundle.Float16},
	{name: "onnx-int8", title: "Cross-encoder, question + answer, our engine", model: crossEncoder, precision: bundle.Int8},
	{name: questionFloat16, title: "Cross-encoder, question alone, our engine on CUDA", model: crossEncoder, precision: bundle.Float16, questionOnly: true},
	{name: questionInt8, title: "Cross-encoder, question alone, our engine, one pair a run", model: crossEncoder, precision: bundle.Int8, questionOnly: true},
	{name: questionBatched, title: "Cross-encoder, question alone, ONNX Runtime in Python, batched by length", host: inPython, model: "batched-int8", questionOnly: true},
	{name: hybrid, title: "Hybrid query in Weaviate, vectorizer included", host: inWeaviate},
	{name: hybridRerank, title: "Hybrid query in Weaviate, vectorizer included, cached rerank", host: inWeaviate, model: match2, caching: inMemory},
	{name: vector, title: "Hybrid query in Weaviate, vector from the client", host: inWeaviate, ownVector: true},
	{name: vectorRerank, title: "Hybrid query in Weaviate, vector from the client, cached rerank", host: inWeaviate, model: match2, caching: inMemory, ownVector: true},
	{name: "tickets-cached", title: "Match², cached in memory, on tickets", model: match2, caching: inMemory, tickets: true, process: cached},
	{name: "tickets-uncached", title: "Match², nothing cached, on tickets", model: match2, tickets: true, process: uncached},
	{
		name: "tickets-sentence-transformers", title: "Cross-encoder, CrossEncoder.predict, on tickets, reading 512 tokens of the pair",
		host: inPython, model: sentenceTransformers, tickets: true,
	},
	cachedBeside(besideUncached, "uncached lists of 10", neighbour{match2, 10}),
	cachedBeside(besideSmall, "uncached lists of 1", neighbour{match2, 1}),
	cachedBeside(besideCrossEncoder, "lists of 5 to the cross-encoder", neighbour{crossEncoder, 5}),
	{name: "replicas-2", title: "Match², cached, divided among 2 replicas", host: inReplicas, model: match2, caching: inMemory, replicas: 2},
	{name: "replicas-3", title: "Match², cached, divided among 3 replicas", host: inReplicas, model: match2, caching: inMemory, replicas: 3},
}

func cachedBeside(name, what string, n neighbour) contender {
	title := fmt.Sprintf("Match², cached, while %d connections send %s", neighbourConnections, what)
	return contender{name: name, title: title, model: match2, caching: inMemory, beside: n, process: "beside"}
}

// special contenders answer one question each, so they run at one size and with one client.
func (c contender) special() bool { return c.tickets || c.beside != neighbour{} || c.replicas > 0 }

func (c contender) processName() string { return cmp.Or(c.process, c.name) }

// choose returns the named contenders, or else all that suit the device.
func (o options) choose(device string) []contender {
	chosen := slices.DeleteFunc(slices.Clone(contenders), func(c contender) bool {
		if len(o.contenders) > 0 {
			return !slices.Contains(o.contenders, c.name)
		}
		return c.precision == bundle.Float16 && device == cpu || o.short && c.long
	})
	for i := range chosen {
		for _, model := range []*string{&chosen[i].model, &chosen[i].beside.Model} {
			if *model == match2 {
				*model = o.modelName
			}
		}
	}
	return chosen
}

// verify refuses a round in which the cache did not do what the contender's name says.
func (c contender) verify(o outcome) error {
	switch requests := len(o.Milliseconds); {
	case c.caching == nowhere && o.Stats.CachedTexts > 0:
		return fmt.Errorf("%d texts came from a cache", o.Stats.CachedTexts)
	// Each replica that has a share encodes the query.
	case c.caching != nowhere && (o.Stats.EncodedTexts < requests || o.Stats.EncodedTexts > requests*max(1, c.replicas)):
		return fmt.Errorf("%d texts were encoded for %d queries, where the queries should be and no more", o.Stats.EncodedTexts, requests)
	// An engine counts a query as encoded even if it had kept it, but it then counts no token.
	case c.caching != nowhere && o.Stats.Tokens < requests:
		return fmt.Errorf("%d tokens were encoded for %d queries, so the engine had seen them before", o.Stats.Tokens, requests)
	case c.caching == inMemory && o.DiskReads > 0:
		return fmt.Errorf("%d texts came from the disk; raise MATCH2_CACHE_SIZE", o.DiskReads)
	// A few may still be in the store's queue for writing.
	case c.caching == onDisk && 10*o.DiskReads < 9*o.Stats.CachedTexts:
		return fmt.Errorf("only %d of %d texts came from the disk", o.DiskReads, o.Stats.CachedTexts)
	}
	return nil
}
