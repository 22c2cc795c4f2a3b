package onnx

import (
	"context"
	"errors"
	"math"
	"slices"

	"match2/internal/bundle"
	"match2/reranker"
)

// Explanation holds outputs of the graph that scores. With m, n and w the numbers of tokens
// in the query, the question and the answer, the matrices are those of the encoder's last layer.
// They are nil when there is no answer, or when a question holds only text that the model ignores.
type Explanation struct {
	QueryTokens, QuestionTokens, AnswerTokens []string // subwords; ## marks one that continues a word

	// Cut says which texts were longer than the model reads, and the three after it hold the subwords that followed.
	Cut                                       reranker.Cut
	QueryUnread, QuestionUnread, AnswerUnread []string

	QueryPattern      [][]float32 // m × w
	QuestionPattern   [][]float32 // n × w
	PatternSimilarity [][]float32 // m × n

	// Gate is the mean weight of comparing the questions directly. The answer has the rest.
	Gate               float64
	Score              float64
	ScoreWithoutAnswer float64
}

func (m *split) explain(ctx context.Context, query string, candidate reranker.Candidate) (Explanation, error) {
	request := reranker.Request{Query: query, Candidates: []reranker.Candidate{candidate}}.Clipped()
	if err := request.Validate(); err != nil {
		return Explanation{}, err
	}
	j := &job{shared: m.shared}
	asked, err := m.encodeQuery(ctx, j, request.Query)
	if err != nil {
		return Explanation{}, err
	}
	var question, answer *text
	var outputs []tensor
	err = m.withCandidates(ctx, j, request.Candidates, func(questions, answers []*text) error {
		question, answer = questions[0], answers[0]
		return m.workers.each(ctx, 1, priorityInteractive, func(int) (err error) {
			outputs, err = m.matchBatch(m.inspect, asked, questions, answers)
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
	e := Explanation{Cut: cutOf(asked, question, answer), Gate: float64(outputs[outGate].floats[0])}
	bridge := m.answers[0].encoder
	e.QueryTokens, e.QueryUnread = bridge.subwords(asked.content, bridge.Questions)
	e.QuestionTokens, e.QuestionUnread = bridge.subwords(question.content, bridge.Questions)
	e.AnswerTokens, e.AnswerUnread = bridge.subwords(answer.content, bridge.Answers)
	if asked.empty() || question.empty() {
		return e, nil
	}
	e.Score, e.ScoreWithoutAnswer = with[0], without[0]
	if !answer.empty() {
		e.QueryPattern = rowsOf(outputs[outQueryPattern])
		e.QuestionPattern = rowsOf(outputs[outQuestionPattern])
		e.PatternSimilarity = rowsOf(outputs[outPatternSimilarity])
	}
	return e, nil
}

func (e *encoder) subwords(content string, input bundle.InputSpec) (read, unread []string) {
	ids, _ := e.tokenizer.Encode(content, math.MaxInt)
	kept, _ := e.tokenizer.Encode(content, input.Tokens)
	all, end := e.tokenizer.Subwords(ids), len(kept)
	return all[:end:end], all[end:]
}

func rowsOf(matrix tensor) [][]float32 {
	return slices.Collect(slices.Chunk(matrix.floats, int(matrix.shape[len(matrix.shape)-1])))
}
