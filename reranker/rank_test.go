package reranker_test

import (
	"context"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/reranker"
)

// numbers scores a candidate with the number that its answer is, or else its question.
type numbers struct{ reranker.Scorer }

func (numbers) Score(_ context.Context, request reranker.Request) (result reranker.Result, err error) {
	for _, c := range request.Candidates {
		score := reranker.Score{AnswerUsed: c.Answer != ""}
		if score.AnswerUsed {
			c.Question, score.Passage = c.Answer, c.Answer
		}
		if score.Value, err = strconv.ParseFloat(c.Question, 64); err != nil {
			return result, err
		}
		result.Scores = append(result.Scores, score)
	}
	return result, nil
}

func TestRank(t *testing.T) {
	documents := []reranker.Document{
		{Question: "0.5"},
		{Question: "0.9", Answers: []string{"", "0.2", "0.1"}},
		{Question: "0", Answers: []string{"0.3", "0.8"}},
		{Question: "0", Answers: []string{"0.5"}},
	}
	all := []reranker.Ranked{
		{Index: 2, Score: 0.8, Answer: 1, Passage: "0.8"}, {Index: 0, Score: 0.5, Answer: reranker.NoAnswer},
		{Index: 3, Score: 0.5, Answer: 0, Passage: "0.5"}, {Index: 1, Score: 0.2, Answer: 1, Passage: "0.2"},
	}
	for query, kept := range map[reranker.Query]int{
		{Text: "q"}: 4, {Text: "q", TopN: 2}: 2, {Text: "q", TopN: 9}: 4,
		{Text: "q", MinScore: 0.5}: 3, {Text: "q", TopN: 2, MinScore: 0.6}: 1,
	} {
		ranking, err := reranker.Rank(t.Context(), numbers{}, query, documents)
		require.NoError(t, err)
		assert.Equal(t, all[:kept], ranking.Results, query)
		assert.Equal(t, 1, ranking.Unanswered)
	}
}

func TestEachAnswerCountsTowardsTheLimit(t *testing.T) {
	documents := []reranker.Document{{Answers: make([]string, reranker.MaxCandidates)}, {}}
	_, err := reranker.Rank(t.Context(), numbers{}, reranker.Query{Text: "q"}, documents)
	assert.ErrorIs(t, err, reranker.ErrInvalid)
}

func TestTextIsClippedBetweenCharacters(t *testing.T) {
	long := strings.Repeat("漢", reranker.MaxTextBytes)
	request := reranker.Request{Query: long, Candidates: []reranker.Candidate{{Question: "short", Answer: long}}}
	clipped := request.Clipped()
	assert.True(t, utf8.ValidString(clipped.Query))
	assert.InDelta(t, reranker.MaxTextBytes-1, len(clipped.Query), 1)
	assert.Equal(t, reranker.Candidate{Question: "short", Answer: clipped.Query}, clipped.Candidates[0])
	assert.Equal(t, long, request.Candidates[0].Answer)
}

func TestEachClippedTextIsReportedOnce(t *testing.T) {
	fits := strings.Repeat("0", reranker.MaxTextBytes)
	long := fits + "1"
	request := reranker.Request{Query: fits, Candidates: []reranker.Candidate{
		{Question: fits, Answer: fits}, {Question: long}, {Question: long, Answer: long + "2"},
	}}
	result, err := reranker.ScoreClipped(request, func(clipped reranker.Request) (reranker.Result, error) {
		return numbers{}.Score(t.Context(), clipped)
	})
	require.NoError(t, err)
	for i, expected := range []reranker.Cut{{}, {Question: true}, {Question: true, Answer: true}} {
		assert.Equal(t, expected, result.Scores[i].Cut, i)
		assert.Zero(t, result.Scores[i].Value, "the scorer does not see the last digits")
	}
	assert.Equal(t, 2, result.Stats.CutTexts)
}
