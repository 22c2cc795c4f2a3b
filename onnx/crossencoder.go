package onnx

import (
	"context"
	"time"

	"match2/internal/bundle"
	"match2/onnx/internal/tokenizer"
	"match2/reranker"
)

// longQueryTokens is how far a query is read to tell whether it or the candidate is longer.
const longQueryTokens = 2048

// crossEncoder reads the query together with each question and answer, so nothing can be cached.
type crossEncoder struct {
	encoder
	length  int
	workers *workers
}

func loadCrossEncoder(b *bundle.Bundle, on device, workers *workers) (model, error) {
	encoder, err := loadEncoder(b, bundle.EncoderGraph, on, []string{"logit"})
	if err != nil {
		return nil, err
	}
	return &crossEncoder{encoder, b.Tokens.Pair, workers}, nil
}

func (m *crossEncoder) score(ctx context.Context, request reranker.Request) (reranker.Result, error) {
	query, _ := m.tokenizer.Encode(request.Query, max(m.length, longQueryTokens))
	if len(query) == 0 {
		return reranker.Result{}, errNoTokens
	}
	result := reranker.Result{Scores: make([]reranker.Score, len(request.Candidates))}
	pairs := make([]tokenizer.Sequence, len(request.Candidates))
	for i, candidate := range request.Candidates {
		limit := max(m.length, len(query))
		question, _ := m.tokenizer.Encode(candidate.Question, limit)
		answer, _ := m.tokenizer.Encode(candidate.Answer, limit)
		pair, cut := m.tokenizer.Pair(query, append(question, answer...), m.length)
		if cut {
			result.Stats.CutTexts++
		}
		pairs[i] = pair
		result.Scores[i].AnswerUsed = len(pair.IDs)-pair.FirstLength-1 > len(question)
		result.Stats.EncodedTexts++
		result.Stats.Tokens += len(pair.IDs)
	}
	batches, started := m.batchesOf(pairs), time.Now()
	err := m.workers.each(ctx, len(batches), request.Background, func(i int) error {
		outputs, err := m.encode(pick(pairs, batches[i]))
		if err != nil {
			return err
		}
		return setScores(result.Scores, batches[i], outputs[0])
	})
	result.Stats.EncodeSeconds = time.Since(started).Seconds()
	return result, err
}

func setScores(scores []reranker.Score, places []int, logits tensor) error {
	values, err := probabilities(logits, len(places))
	for i, value := range values {
		scores[places[i]].Value = value
	}
	return err
}
