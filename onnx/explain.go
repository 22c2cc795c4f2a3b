package onnx

import (
	"context"
	"errors"
	"slices"

	"match2/reranker"
)

// Explanation holds outputs of the graph that scores. With m, n and w the numbers of tokens
// in the query, the question and the answer, the matrices are those of the encoder's last layer.
// They are nil when there is no answer.
type Explanation struct {
	QueryTokens, QuestionTokens, AnswerTokens []string // subwords; ## marks one that continues a word

	QueryPattern      [][]float32 // m × w
	QuestionPattern   [][]float32 // n × w
	PatternSimilarity [][]float32 // m × n

	// Gate is the mean weight of comparing the questions directly. The answer has the rest.
	Gate               float64
	Score              float64
	ScoreWithoutAnswer float64
}

func (m *split) explain(ctx context.Context, query string, candidate reranker.Candidate) (Explanation, error) {
	if err := (reranker.Request{Query: query}).Validate(); err != nil {
		return Explanation{}, err
	}
	job := &job{split: m}
	encodedQuery, err := job.encodeQuery(ctx, query)
	if err != nil {
		return Explanation{}, err
	}
	var outputs []tensor
	err = job.withCandidates(ctx, []reranker.Candidate{candidate}, func(questions, answers []encoding) error {
		return m.workers.each(ctx, 1, false, func(int) (err error) {
			outputs, err = m.matchBatch(m.inspect, encodedQuery, questions, answers)
			return err
		})
	})
	if err != nil {
		return Explanation{}, err
	}
	with, errWith := probabilities(outputs[outLogit], 1)
	without, errWithout := probabilities(outputs[outLogitWithoutAnswer], 1)
	if err := errors.Join(errWith, errWithout); err != nil {
		return Explanation{}, err
	}
	e := Explanation{
		QueryTokens:        m.tokens(query, m.bundle.Tokens.Question),
		QuestionTokens:     m.tokens(m.encoder.orNoWords(candidate.Question), m.bundle.Tokens.Question),
		AnswerTokens:       m.tokens(candidate.Answer, m.bundle.Tokens.Answer),
		Gate:               float64(outputs[outGate].floats[0]),
		Score:              with[0],
		ScoreWithoutAnswer: without[0],
	}
	if len(e.AnswerTokens) > 0 {
		e.QueryPattern = rowsOf(outputs[outQueryPattern])
		e.QuestionPattern = rowsOf(outputs[outQuestionPattern])
		e.PatternSimilarity = rowsOf(outputs[outPatternSimilarity])
	}
	return e, nil
}

func (m *split) tokens(content string, limit int) []string {
	ids, _ := m.encoder.tokenizer.Encode(content, limit)
	return m.encoder.tokenizer.Tokens(ids)
}

func rowsOf(matrix tensor) [][]float32 {
	return slices.Collect(slices.Chunk(matrix.floats, int(matrix.shape[len(matrix.shape)-1])))
}
