package onnx

import (
	"context"
	"time"

	"match2/internal/bundle"
	"match2/onnx/internal/tokenizer"
	"match2/reranker"
)

// longQueryTokens is how far a query is read to decide whether it or the candidate is longer.
const longQueryTokens = 2048

// crossEncoder reads the query together with each question and answer, so nothing can be cached.
type crossEncoder struct {
	*encoder
	workers *workers
}

func loadCrossEncoder(b *bundle.Bundle, resources shared) (model, error) {
	encoder, err := loadEncoder(b.Name, b.Encoders[0], resources.device, []string{"logit"})
	if err != nil {
		return nil, err
	}
	return &crossEncoder{encoder, resources.workers}, nil
}

// pairOf joins the query with a candidate, and says how much of each is read.
func (m *crossEncoder) pairOf(query []int64, candidate reranker.Candidate) (tokenizer.Sequence, reranker.Score) {
	limit := max(m.Questions.Tokens, len(query))
	question, _ := m.tokenizer.Encode(candidate.Question, limit)
	answer, _ := m.tokenizer.Encode(candidate.Answer, limit)
	pair := m.tokenizer.PairWithin(m.Questions.Tokens, query, append(question, answer...))
	read := pair.Second.Length
	return pair, reranker.Score{AnswerUsed: read > len(question), Cut: reranker.Cut{
		Query:    pair.First.Length < len(query),
		Question: read < len(question),
		Answer:   len(answer) > 0 && read < len(question)+len(answer),
	}}
}

func (m *crossEncoder) score(ctx context.Context, request reranker.Request) (reranker.Result, error) {
	query, _ := m.tokenizer.Encode(request.Query, max(m.Questions.Tokens, longQueryTokens))
	if len(query) == 0 {
		return reranker.Result{}, errNoTokens
	}
	result, started := reranker.Result{Scores: make([]reranker.Score, len(request.Candidates))}, time.Now()
	level := priorityLong.orBackground(request.Background)
	pairs := make([]tokenizer.Sequence, len(request.Candidates))
	err := m.workers.each(ctx, len(pairs), level, func(i int) error {
		pairs[i], result.Scores[i] = m.pairOf(query, request.Candidates[i])
		return nil
	})
	if err != nil {
		return reranker.Result{}, err
	}
	for i, pair := range pairs {
		if result.Scores[i].Cut != (reranker.Cut{}) {
			result.Stats.CutTexts++
		}
		result.Stats.EncodedTexts++
		result.Stats.Tokens += len(pair.IDs)
	}
	batches := m.batchesOf(pairs)
	err = m.workers.each(ctx, len(batches), level, func(i int) error {
		outputs, err := m.encode(pick(pairs, batches[i]))
		if err != nil {
			return err
		}
		return setScores(result.Scores, batches[i], outputs[0])
	})
	result.Stats.EncodeSeconds = time.Since(started).Seconds()
	return result, err
}

func setScores(scores []reranker.Score, indices []int, logits tensor) error {
	values, err := probabilities(logits, len(indices))
	for i, value := range values {
		scores[indices[i]].Value = value
	}
	return err
}
