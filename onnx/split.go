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
	// fewMisses is how many answers a window may encode without waiting for a turn.
	fewMisses = 4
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
	match   *graph
	workers *workers
	cache   *cache
}

func loadSplit(b *bundle.Bundle, on device, workers *workers, cache *cache) (model, error) {
	var features, inputs []string
	for _, feature := range b.Features {
		features = append(features, feature.Name)
	}
	for _, role := range []string{"query_", "question_", "answer_"} {
		for _, feature := range features {
			inputs = append(inputs, role+feature)
		}
		inputs = append(inputs, role+"mask")
	}
	encoder, err := loadEncoder(b, on, features)
	if err != nil {
		return nil, err
	}
	// The match graph is small, and its inputs lie in the cache, in main memory.
	match, err := loadGraph(b, bundle.MatchGraph, b.PretrainedFolder, device{}, inputs, matchOutputs)
	if err != nil {
		encoder.close()
		return nil, err
	}
	return &split{b, encoder, match, workers, cache}, nil
}

func (m *split) close() {
	m.encoder.close()
	m.match.close()
}

func (m *split) score(ctx context.Context, request reranker.Request) (reranker.Result, error) {
	job := &job{split: m, background: request.Background}
	query, err := job.encodeQuery(ctx, request.Query)
	if err != nil {
		return reranker.Result{}, err
	}
	var scores []reranker.Score
	for window := range slices.Chunk(request.Candidates, windowSize) {
		matched, err := job.scoreWindow(ctx, query, window)
		if err != nil {
			return reranker.Result{}, err
		}
		scores = append(scores, matched...)
	}
	return reranker.Result{Scores: scores, Stats: job.stats}, nil
}

// job is one request's work on a split model.
type job struct {
	*split
	background bool
	stats      reranker.Stats
}

func (j *job) scoreWindow(ctx context.Context, query *encoding, window []reranker.Candidate) ([]reranker.Score, error) {
	// Background work could hold a turn for ever, and a few misses are not worth the wait.
	if !j.background && j.misses(window) > fewMisses {
		if err := j.workers.turns.Acquire(ctx, 1); err != nil {
			return nil, err
		}
		defer j.workers.turns.Release(1)
	}
	questions, answers, err := j.encodeCandidates(ctx, window)
	if err != nil {
		return nil, err
	}
	return j.matchAll(ctx, query, questions, answers)
}

// misses counts the answers that are not cached. They are nearly all of a candidate's size.
func (j *job) misses(window []reranker.Candidate) (count int) {
	for _, candidate := range window {
		if candidate.Answer != "" && !j.cache.has(keyOf(j.bundle.ID, text{candidate.Answer, j.bundle.Tokens.Answer})) {
			count++
		}
	}
	return count
}

func addTimeSince(seconds *float64, start time.Time) { *seconds += time.Since(start).Seconds() }

func (j *job) matchAll(ctx context.Context, query *encoding, questions, answers []*encoding) ([]reranker.Score, error) {
	defer addTimeSince(&j.stats.MatchSeconds, time.Now())
	scores := make([]reranker.Score, len(questions))
	for i, answer := range answers {
		scores[i].AnswerUsed = answer.tokens > 0
	}
	order := longestFirst(len(questions), func(i int) int { return questions[i].tokens })
	batches := slices.Collect(slices.Chunk(order, matchRows))
	return scores, j.workers.each(ctx, len(batches), j.background, func(i int) error {
		outputs, err := j.matchBatch(query, pick(questions, batches[i]), pick(answers, batches[i]))
		if err != nil {
			return err
		}
		return setScores(scores, batches[i], outputs[outLogit])
	})
}

func (m *split) matchBatch(query *encoding, questions, answers []*encoding) ([]tensor, error) {
	memory, _ := scratches.Get().(*scratch)
	defer scratches.Put(memory)
	memory.used = 0
	var inputs []tensor
	for _, role := range [][]*encoding{{query}, questions, answers} {
		inputs = append(inputs, gather(m.bundle.Features, role, memory)...)
	}
	return m.match.run(inputs)
}
