package onnx

import (
	"context"
	"errors"
	"math"
	"slices"

	"match2/onnx/internal/words"
	"match2/reranker"
)

// Explanation holds outputs of the graph that scores. The model reads the query, the question and the answer
// as m, n and w parts: words or runs of words, or in a bundle before format 4, subwords.
// The matrices are nil when there is no answer, or when cleaning leaves nothing of a question.
type Explanation struct {
	QueryTokens, QuestionTokens, AnswerTokens []string // the parts; ## marks one that continues a word

	// Cut says which texts were longer than the model reads, and the three after it hold what followed.
	Cut                                       reranker.Cut
	QueryUnread, QuestionUnread, AnswerUnread []string

	QueryPattern      [][]float32 // m × w
	QuestionPattern   [][]float32 // n × w
	PatternSimilarity [][]float32 // m × n

	// Gate is the mean weight of comparing the questions directly. The answer has the rest.
	Gate               float64
	Score              float64
	ScoreWithoutAnswer float64
	Passage            string // as in reranker.Score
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
	e.QueryTokens, e.QueryUnread = reader{bridge.Questions, bridge}.parts(asked.content)
	e.QuestionTokens, e.QuestionUnread = reader{bridge.Questions, bridge}.parts(question.content)
	e.AnswerTokens, e.AnswerUnread = reader{bridge.Answers, bridge}.parts(answer.content)
	if asked.empty() || question.empty() {
		return e, nil
	}
	e.Score, e.ScoreWithoutAnswer = with[0], without[0]
	if !answer.empty() {
		e.Passage = m.passageOf(answer, outputs, 0)
		e.QueryPattern = rowsOf(outputs[outQueryPattern])
		e.QuestionPattern = rowsOf(outputs[outQuestionPattern])
		e.PatternSimilarity = rowsOf(outputs[outPatternSimilarity])
	}
	return e, nil
}

// parts returns the subwords or segments that the model read of a text, and the subwords or words after them.
func (r reader) parts(content string) (read, unread []string) {
	ids, all, _ := r.read(content, math.MaxInt)
	keptIDs, kept, _ := r.read(content, r.Tokens)
	if r.Segments == 0 {
		subwords := r.encoder.tokenizer.Subwords(ids)
		return slices.Clip(subwords[:len(keptIDs)]), subwords[len(keptIDs):]
	}
	previousEnd := -1
	asWritten := func(segments [][]words.Word) []string {
		texts := make([]string, len(segments))
		for i, segment := range segments {
			for j, word := range segment {
				if joined := word.Start == previousEnd; joined && j == 0 {
					texts[i] = "##"
				} else if !joined && j > 0 {
					texts[i] += " "
				}
				texts[i], previousEnd = texts[i]+content[word.Start:word.End], word.End
			}
		}
		return texts
	}
	read = asWritten(words.Divide(kept, r.Segments))
	return read, asWritten(words.Divide(all[len(kept):], math.MaxInt))
}

func rowsOf(matrix tensor) [][]float32 {
	return slices.Collect(slices.Chunk(matrix.floats, int(matrix.shape[len(matrix.shape)-1])))
}
