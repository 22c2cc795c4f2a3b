package onnx

import (
	"context"
	"slices"
	"sync"
	"time"

	"match2/internal/bundle"
	"match2/reranker"
)

const (
	// windowSize bounds the encodings that one request holds at a time.
	windowSize = 64
	// matchRows keeps a batch of the match graph within a core's own cache.
	matchRows = 9
)

// The match graph's outputs.
const (
	outLogit = iota
	outLogitWithoutAnswer
	outGate
	outQueryPattern
	outQuestionPattern
	outPatternSimilarity
)

var matchOutputs = []string{"logit", "logit_without_answer", "gate", "query_pattern", "question_pattern", "pattern_similarity"}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// split is Match² over texts that are encoded one by one, so that all but the query can be cached.
type split struct {
	bundle  *bundle.Bundle
	encoder encoder
	// match gives the logit alone. inspect is the same graph with all its outputs.
	match, inspect *graph
	workers        *workers
	cache          *cache
	encodingNow    claims

	exactMutex sync.Mutex
	exact      encoder // for sentence vectors, loaded on first use
}

func featureNames(b *bundle.Bundle) (names []string) {
	for _, feature := range b.Features {
		names = append(names, feature.Name)
	}
	return names
}

func loadSplit(b *bundle.Bundle, on device, workers *workers, cache *cache) (model, error) {
	var inputs []string
	for _, role := range []string{"query_", "question_", "answer_"} {
		for _, name := range append(featureNames(b), "mask") {
			inputs = append(inputs, role+name)
		}
	}
	m := &split{bundle: b, workers: workers, cache: cache, encodingNow: newClaims()}
	var err error
	m.encoder, err = loadEncoder(b, bundle.EncoderGraph, on, featureNames(b))
	// The match graph is small, and its inputs lie in the cache, in main memory.
	if err == nil {
		m.match, err = loadGraph(b, bundle.MatchGraph, b.PretrainedFolder, device{}, inputs, matchOutputs[:outLogit+1])
	}
	if err == nil {
		m.inspect, err = loadGraph(b, bundle.MatchGraph, b.PretrainedFolder, device{}, inputs, matchOutputs)
	}
	if err != nil {
		m.close()
		return nil, err
	}
	return m, nil
}

func (m *split) close() {
	for _, g := range []*graph{m.encoder.graph, m.exact.graph, m.match, m.inspect} {
		if g != nil {
			g.close()
		}
	}
}

func (m *split) score(ctx context.Context, request reranker.Request) (reranker.Result, error) {
	job := &job{split: m, background: request.Background}
	query, err := job.encodeQuery(ctx, request.Query)
	if err != nil {
		return reranker.Result{}, err
	}
	var scores []reranker.Score
	for window := range slices.Chunk(request.Candidates, windowSize) {
		err := job.withCandidates(ctx, window, func(questions, answers []encoding) error {
			matched, err := job.matchAll(ctx, query, questions, answers)
			scores = append(scores, matched...)
			return err
		})
		if err != nil {
			return reranker.Result{}, err
		}
	}
	return reranker.Result{Scores: scores, Stats: job.stats}, nil
}

// job is one request's work on a split model.
type job struct {
	*split
	background bool
	stats      reranker.Stats
}

func addTimeSince(seconds *float64, start time.Time) { *seconds += time.Since(start).Seconds() }

func (j *job) matchAll(ctx context.Context, query encoding, questions, answers []encoding) ([]reranker.Score, error) {
	defer addTimeSince(&j.stats.MatchSeconds, time.Now())
	scores := make([]reranker.Score, len(questions))
	for i, answer := range answers {
		scores[i].AnswerUsed = answer.tokens() > 0
	}
	order := longestFirst(len(questions), func(i int) int { return questions[i].tokens() })
	batches := slices.Collect(slices.Chunk(order, matchRows))
	return scores, j.workers.each(ctx, len(batches), j.background, func(i int) error {
		outputs, err := j.matchBatch(j.match, query, pick(questions, batches[i]), pick(answers, batches[i]))
		if err != nil {
			return err
		}
		return setScores(scores, batches[i], outputs[outLogit])
	})
}

func (m *split) matchBatch(g *graph, query encoding, questions, answers []encoding) ([]tensor, error) {
	memory, _ := scratches.Get().(*scratch)
	defer scratches.Put(memory)
	memory.used = 0
	var inputs []tensor
	for _, role := range [][]encoding{{query}, questions, answers} {
		inputs = append(inputs, gather(m.bundle.Features, role, memory)...)
	}
	return g.run(inputs)
}
