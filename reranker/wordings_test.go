package reranker_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/reranker"
)

func rankOne(t *testing.T, question string, wordings ...string) reranker.Ranked {
	t.Helper()
	ranking, err := reranker.Rank(t.Context(), numbers{}, reranker.Query{Text: "q"},
		[]reranker.Document{{Question: question, Wordings: wordings}})
	require.NoError(t, err)
	return ranking.Results[0]
}

// spellings are different texts that score the same.
func spellings(number string, count int) (texts []string) {
	for i := range count {
		texts = append(texts, number+strings.Repeat("0", i+1))
	}
	return texts
}

func TestWordingsGiveASoftMean(t *testing.T) {
	// The odds are 1 and 7, whose squares have the mean 25.
	ranked := rankOne(t, "0.5", "0.875")
	assert.InDelta(t, 5.0/6, ranked.Score, 1e-12)
	assert.Equal(t, "0.875", ranked.Wording)
	assert.Empty(t, rankOne(t, "0.875", "0.5").Wording)

	assert.InDelta(t, 0.3, rankOne(t, "0.3", spellings("0.3", reranker.MaxWordings)...).Score, 1e-12,
		"many do not win for that alone")
	lone := rankOne(t, "0.001", append(spellings("0.001", reranker.MaxWordings-1), "0.85")...).Score
	assert.InDelta(t, 0.85/0.15/math.Sqrt(21), lone/(1-lone), 1e-4, "one match among many")
	assert.InDelta(t, 0.6, rankOne(t, "0", "0.6", "0.0").Score, 1e-12, "a text that says nothing does not count")
	assert.InDelta(t, 1, rankOne(t, "1", "1.0", "0.2").Score, 1e-12)
	assert.Zero(t, rankOne(t, "0", "0.0").Score)
}

func TestEachWordingIsScoredOnceWithEachAnswer(t *testing.T) {
	document := reranker.Document{
		Question: "Why?", Answers: []string{"a", "b"}, Wordings: []string{" ", "WHY? ", "How  so?", "how so?"},
	}
	assert.Equal(t, []reranker.Candidate{
		{Question: "Why?", Answer: "a"}, {Question: "How  so?", Answer: "a", WordingOf: "Why?"},
		{Question: "Why?", Answer: "b"}, {Question: "How  so?", Answer: "b", WordingOf: "Why?"},
	}, reranker.CandidatesOf([]reranker.Document{document}))

	for i := range 2 * reranker.MaxWordings {
		document.Wordings = append(document.Wordings, fmt.Sprint(i))
	}
	assert.Len(t, document.ScoredWordings(), reranker.MaxWordings)
}
