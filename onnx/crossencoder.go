package onnx

import (
	"context"
	"slices"

	"match2/internal/bundle"
	"match2/onnx/internal/tokenizer"
	"match2/reranker"
)

// longQueryTokens is how far a query is read to decide whether it or the candidate is longer.
const longQueryTokens = 2048

// crossEncoder reads the query together with each question and answer, so nothing can be cached.
type crossEncoder struct {
	shared
	bundle  *bundle.Bundle
	encoder *encoder
}

func (m *crossEncoder) load() (err error) {
	m.encoder, err = loadEncoder(m.bundle.Name, m.bundle.Encoders[0], m.device, "logit")
	return err
}

func (m *crossEncoder) close() { closeAll([]*encoder{m.encoder}) }

// pairOf joins the query with a candidate, and says how much of each is read.
func (m *crossEncoder) pairOf(query []int64, candidate reranker.Candidate) (tokenizer.Sequence, reranker.Score) {
	limit := max(m.encoder.Questions.Tokens, len(query))
	question, _ := m.encoder.tokenizer.Encode(candidate.Question, limit)
	answer, _ := m.encoder.tokenizer.Encode(candidate.Answer, limit)
	pair := m.encoder.tokenizer.PairWithin(m.encoder.Questions.Tokens, query, append(question, answer...))
	read := pair.Second.Length
	return pair, reranker.Score{AnswerUsed: read > len(question), Cut: reranker.Cut{
		Query:    pair.First.Length < len(query),
		Question: read < len(question),
		Answer:   len(answer) > 0 && read < len(question)+len(answer),
	}}
}

func (m *crossEncoder) score(ctx context.Context, request reranker.Request) (reranker.Result, error) {
	query, _ := m.encoder.tokenizer.Encode(request.Query, max(m.encoder.Questions.Tokens, longQueryTokens))
	if len(query) == 0 {
		return reranker.Result{}, errNoTokens
	}
	j := m.newJob(request, len(request.Candidates)*m.encoder.Questions.Tokens)
	var all []reranker.Score
	for window := range slices.Chunk(request.Candidates, m.device.windowSize()) {
		tasks, scores := make([]*task, len(window)), make([]reranker.Score, len(window))
		err := m.queue.each(ctx, j.class, len(window), func(i int) error {
			finish := func(outputs values) error { return setScore(&scores[i], outputs) }
			tasks[i] = &task{encoder: m.encoder.network, finish: finish}
			tasks[i].sequence, scores[i] = m.pairOf(query, window[i])
			return nil
		})
		if err == nil {
			err = j.encodePairs(ctx, tasks)
		}
		if err != nil {
			return reranker.Result{}, err
		}
		all = append(all, scores...)
	}
	for _, score := range all {
		if score.Cut != (reranker.Cut{}) {
			j.stats.CutTexts++
		}
	}
	return reranker.Result{Scores: all, Stats: j.stats}, nil
}
