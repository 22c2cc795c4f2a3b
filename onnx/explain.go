package onnx

import (
	"cmp"
	"context"
	"math"
	"slices"

	"match2/onnx/internal/words"
	"match2/reranker"
)

// Explanation holds outputs of the graph that scores. The model reads the query, the question and the answer
// as m, n and w parts: words or runs of words, or in a bundle before format 4, subwords.
// The matrices are nil when there is no answer, or when cleaning leaves nothing of a question.
type Explanation struct {
	// The tokens are the parts. ## marks one that continues a word.
	QueryTokens    []string `json:"query_tokens"`
	QuestionTokens []string `json:"question_tokens"`
	AnswerTokens   []string `json:"answer_tokens"`

	// Cut says which texts were longer than the model reads, and the three after it hold what followed.
	Cut                                       reranker.Cut `json:"-"`
	QueryUnread, QuestionUnread, AnswerUnread []string     `json:"-"`

	QueryPattern      [][]float32 `json:"query_pattern"`      // m × w
	QuestionPattern   [][]float32 `json:"question_pattern"`   // n × w
	PatternSimilarity [][]float32 `json:"pattern_similarity"` // m × n

	// Gate is the mean weight of comparing the questions directly. The answer has the rest.
	Gate               float64 `json:"gate"`
	Score              float64 `json:"score"`
	ScoreWithoutAnswer float64 `json:"score_without_answer"`
	Passage            string  `json:"passage,omitempty"` // as in reranker.Score
}

func (m *split) explain(ctx context.Context, request reranker.Request) (e Explanation, err error) {
	if err := request.Validate(); err != nil {
		return e, err
	}
	q, err := m.startQuery(ctx, request, false)
	if err != nil {
		return e, err
	}
	texts, questions, answers := m.textsOf(request.Candidates, "")
	var batches []matchBatch
	err = q.load(ctx, texts, func() (err error) {
		batches, err = m.matchAll(ctx, q, questions, answers)
		return err
	})
	if err = cmp.Or(err, q.finish()); err != nil {
		return e, err
	}
	scores, err := scoresOf(batches, q.text, questions, answers)
	if err != nil {
		return e, err
	}
	e = Explanation{Cut: scores[0].Cut, Score: scores[0].Value, Passage: scores[0].Passage, Gate: 1}
	bridge := m.answers[0].encoder
	e.QueryTokens, e.QueryUnread = q.readBy(bridge).parts()
	e.QuestionTokens, e.QuestionUnread = questions[0].readBy(bridge).parts()
	e.AnswerTokens, e.AnswerUnread = answers[0].readBy(bridge).parts()
	if len(batches) == 0 {
		return e, nil
	}
	outputs := batches[0].values
	without, err := probabilities(outputs["logit_without_answer"], 1)
	if err != nil {
		return e, err
	}
	e.ScoreWithoutAnswer, e.Gate = without[0], float64(outputs["gate"].floats[0])
	if !answers[0].empty() {
		e.QueryPattern = rowsOf(outputs["query_pattern"])
		e.QuestionPattern = rowsOf(outputs["question_pattern"])
		e.PatternSimilarity = rowsOf(outputs["pattern_similarity"])
	}
	return e, nil
}

func (t *text) readBy(e *encoder) *reading {
	return t.readings[slices.IndexFunc(t.readings, func(r *reading) bool { return r.encoder == e })]
}

// parts returns the subwords or segments that the model read of a text, and the subwords or words after them.
func (r *reading) parts() (read, unread []string) {
	ids, all, _ := r.read(&r.text.Text, math.MaxInt)
	if r.Segments == 0 {
		subwords := r.encoder.tokenizer.Subwords(ids)
		return slices.Clip(subwords[:r.rows()]), subwords[r.rows():]
	}
	kept, _ := words.Within(slices.Values(all), r.Tokens)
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
				texts[i], previousEnd = texts[i]+r.text.Written[word.Start:word.End], word.End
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
