package compare

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/internal/dataset/labels"
	"match2/reranker"
)

// asWritten reads each candidate's score from its question.
var asWritten = armOf("bot", func(_ string, candidate reranker.Candidate) (float64, error) {
	score, _ := strconv.ParseFloat(strings.TrimSpace(candidate.Question), 64)
	return score, nil
})

// asked is a group of like queries. A score of 0 stands for no such candidate.
type asked struct {
	count            int
	duplicate, other float64
	missed           bool   // It has a duplicate that the search did not find.
	unanswered       string // The id of a candidate that has no answer.
}

func setOf(groups ...asked) labels.Set {
	set := labels.Set{Labelled: true}
	for _, group := range groups {
		for range group.count {
			id := fmt.Sprint(len(set.Queries))
			query := labels.Query{ID: id, Text: "query " + id, Grades: map[string]int{}}
			for id, score := range map[string]float64{"duplicate": group.duplicate, "other": group.other} {
				if score > 0 {
					candidate := labels.Candidate{ID: id, Candidate: reranker.Candidate{Question: fmt.Sprint(score)}}
					if id != group.unanswered {
						candidate.Answer = "Do this."
					}
					query.Candidates = append(query.Candidates, candidate)
				}
			}
			if group.duplicate > 0 || group.missed {
				query.Grades["duplicate"] = 1
			}
			set.Queries = append(set.Queries, query)
		}
	}
	return set
}

func TestABotIsJudgedByEachQuerysBestCandidate(t *testing.T) {
	report, text := compared(t, setOf(
		asked{count: 100, duplicate: 0.81239, other: 0.7},
		asked{count: 1, duplicate: 0.5, other: 0.9},
		asked{count: 1, other: 0.85, missed: true},
		asked{count: 78, other: 0.8121},
		asked{count: 24},
	), asWritten, Arm{Name: Search})

	replies := report.Arms[0].Replies
	assert.Equal(t, []ReplyCounts{{0.9, 1, 0}, {0.85, 2, 0}, {0.81239, 102, 100}, {0.8121, 180, 100}}, replies.Curve)
	require.NotNil(t, replies.Safe)
	assert.Equal(t, ReplyCounts{0.8123, 102, 100}, replies.Safe.ReplyCounts,
		"0.812 would let in those without a duplicate")
	assert.Equal(t, []int{102, 0}, []int{report.Traffic.WithoutDuplicate, report.Traffic.Hidden})
	assert.Nil(t, report.Arms[1].Replies, "the search's order has no scores")
	assert.Contains(t, strings.Join(strings.Fields(text), " "),
		`bot: "minScore": 0.8123 is safe for 90% precision, if at most 50% of queries have no duplicate `+
			"At 0.8123 the bot replies to 102 of your 204 queries, and 100 replies are right.")
}

func TestACandidateWithoutAnAnswerIsNoReply(t *testing.T) {
	report, _ := compared(t, setOf(
		asked{count: 1, duplicate: 0.9, unanswered: "duplicate"},
		asked{count: 2, duplicate: 0.9, other: 0.8, unanswered: "duplicate"},
		asked{count: 4, duplicate: 0.6, other: 0.7, unanswered: "other"},
	), asWritten)
	assert.Equal(t, []ReplyCounts{{0.8, 2, 0}, {0.6, 6, 4}}, report.Arms[0].Replies.Curve)

	report, text := compared(t, setOf(asked{count: 3, duplicate: 0.9, unanswered: "duplicate"}), asWritten)
	assert.Equal(t, []ReplyCounts{{0.9, 3, 3}}, report.Arms[0].Replies.Curve)
	assert.Contains(t, text, "No candidate has an answer")
}

func TestAKnownDuplicateLeadsToItsAnswer(t *testing.T) {
	candidate := func(id, score, answer string, originals ...string) labels.Candidate {
		return labels.Candidate{
			ID: id, Candidate: reranker.Candidate{Question: score, Answer: answer},
			Links: reranker.Links{ID: id, Originals: originals},
		}
	}
	for _, label := range []string{"closed", "original"} {
		report, _ := compared(t, labels.Set{Labelled: true, Queries: []labels.Query{{
			Text: "query", Grades: map[string]int{label: 1}, Candidates: []labels.Candidate{
				candidate("closed", "0.9", "", "original"), candidate("other", "0.5", "No."),
				candidate("original", "0.1", "Yes."),
			},
		}}}, asWritten)
		assert.Equal(t, []ReplyCounts{{0.9, 1, 1}}, report.Arms[0].Replies.Curve, label)
	}
}

func TestAFewEasyQueriesMakeNoThresholdSafe(t *testing.T) {
	for _, other := range []float64{0.8, 0} { // a look-alike, or no other candidate
		for _, easy := range []int{0, 1, 20} {
			set := setOf(asked{count: 100, duplicate: 0.9, other: other},
				asked{count: 100, duplicate: 0.5, other: other / 2}, asked{count: easy, other: 0.01})
			report, _ := compared(t, set, asWritten)
			if safe := report.Arms[0].Replies.Safe; other == 0 {
				assert.Nil(t, safe)
			} else {
				assert.InDelta(t, 0.9, safe.MinScore, 0)
				assert.GreaterOrEqual(t, 2*report.Traffic.WithoutDuplicate, report.Counts.Queries)
			}
		}
	}
}

func TestQueriesWithNoDuplicateAreCountedInWhereTheLabelsLackThem(t *testing.T) {
	// The duplicate is always first, but its runner-up scores as high as other queries' duplicates.
	set := setOf(asked{count: 200, duplicate: 0.9, other: 0.7}, asked{count: 200, duplicate: 0.6, other: 0.3})
	for _, c := range []struct {
		share    float64
		hidden   int
		minScore float64
	}{{0.5, 200, 0.9}, {0.25, 100, 0.9}, {0, 0, 0.6}} {
		report, err := Experiment{Set: set, Arms: []Arm{asWritten}, Precision: 0.9,
			WithoutDuplicate: c.share}.Run(t.Context())
		require.NoError(t, err)
		assert.Equal(t, c.hidden, report.Traffic.Hidden)
		assert.InDelta(t, c.minScore, report.Arms[0].Replies.Safe.MinScore, 0)
		safe := report.Arms[0].Replies.Safe
		assert.Equal(t, map[float64]int{0.9: 200, 0.6: 400}[c.minScore], safe.Right, "the counts hide nothing")
		assert.InDelta(t, 1, report.Arms[0].Ranking["mrr"].Value, 0, "the ranking keeps every duplicate")
	}
}

func TestItSaysWhyNoMinScoreIsSafe(t *testing.T) {
	for why, set := range map[string]labels.Set{
		"That may be luck":             setOf(asked{count: 20, duplicate: 0.9}, asked{count: 80, other: 0.2}),
		"too few queries to tell":      setOf(asked{count: 2, duplicate: 0.9}, asked{count: 2, other: 0.2}),
		"No threshold reaches":         setOf(asked{count: 100, duplicate: 0.9}, asked{count: 100, other: 0.9}),
		"on a query with no duplicate": setOf(asked{count: 200, duplicate: 0.9}),
	} {
		report, text := compared(t, set, asWritten)
		assert.Nil(t, report.Arms[0].Replies.Safe, why)
		assert.Contains(t, text, "bot: no minScore is safe for 90% precision", why)
		assert.Contains(t, strings.Join(strings.Fields(text), " "), why)
	}
}
