// Package contract_test holds every reranker.Scorer to the same promises, with each model that it lists.
package contract_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"match2/reranker"
	"match2/tools/testenv"
)

const (
	query    = "How do I update the router?"
	rounding = 1e-4
)

var candidates = []reranker.Candidate{
	{Question: "How can the router be updated?", Answer: "Choose update on the router."},
	{Question: "Why does my printer stop?"},
	{Question: "Café 漢字 [SEP] 🎉?", Answer: "Restart \x00 the camera."},
	{Question: "", Answer: "Remove the browser."},
}

// subject is one model of one scorer.
type subject struct {
	reranker.Scorer
	model reranker.Model
}

func (s subject) request(query string, candidates ...reranker.Candidate) reranker.Request {
	return reranker.Request{Model: s.model.Name, Query: query, Candidates: candidates}
}

func (s subject) score(t *testing.T, request reranker.Request) []reranker.Score {
	t.Helper()
	result, err := s.Score(t.Context(), request)
	require.NoError(t, err)
	require.Len(t, result.Scores, len(request.Candidates))
	assert.Equal(t, s.model.ID, result.ModelID)
	return result.Scores
}

func assertSame(t *testing.T, expected, actual []reranker.Score) {
	t.Helper()
	require.Len(t, actual, len(expected))
	for i, score := range actual {
		assert.InDelta(t, expected[i].Value, score.Value, rounding, "candidate %d", i)
		score.Value = expected[i].Value
		assert.Equal(t, expected[i], score, "candidate %d", i)
	}
}

var promises = map[string]func(*testing.T, subject){
	"scores lie from 0 to 1, and tell candidates apart": func(t *testing.T, s subject) {
		scores := s.score(t, s.request(query, candidates...))
		for _, score := range scores {
			assert.True(t, score.Value >= 0 && score.Value <= 1, score.Value)
		}
		assert.NotEqual(t, scores[0].Value, scores[1].Value)
		assert.False(t, scores[1].AnswerUsed)
	},

	"a score depends on nothing but its own candidate": func(t *testing.T, s subject) {
		expected := s.score(t, s.request(query, candidates...))
		var alone []reranker.Score
		for _, candidate := range candidates {
			alone = append(alone, s.score(t, s.request(query, candidate))...)
		}
		assertSame(t, expected, alone)

		request := s.request(query, candidates[1], candidates[0], candidates[1])
		request.Tenant, request.Background = "acme", true
		mixed := s.score(t, request)
		assertSame(t, []reranker.Score{expected[1], expected[0], expected[1]}, mixed)
		assert.Equal(t, mixed[0], mixed[2], "equal candidates tie exactly")
	},

	"requests may run at once, and are left as they were": func(t *testing.T, s subject) {
		request := s.request("Where is the update for my router?", slices.Clone(candidates)...)
		var group errgroup.Group
		results := make([]reranker.Result, 3)
		for i := range results {
			group.Go(func() (err error) {
				results[i], err = s.Score(t.Context(), request)
				return err
			})
		}
		require.NoError(t, group.Wait())
		assert.Equal(t, candidates, request.Candidates)
		for _, result := range results[1:] {
			assertSame(t, results[0].Scores, result.Scores)
		}
	},

	"no candidates get no scores": func(t *testing.T, s subject) {
		// No replica is asked, so the result need not name a model.
		result, err := s.Score(t.Context(), s.request(query))
		require.NoError(t, err)
		assert.Empty(t, result.Scores)
	},

	"long texts are cut, and the score says so": func(t *testing.T, s subject) {
		long := strings.Repeat("the router stops again and ", reranker.MaxTextBytes/10)
		scores := s.score(t, s.request("update", reranker.Candidate{Question: "router", Answer: "restart"},
			reranker.Candidate{Question: long}, reranker.Candidate{Question: "router", Answer: long}))
		assert.Zero(t, scores[0].Cut)
		assert.Equal(t, reranker.Cut{Question: true}, scores[1].Cut)
		assert.Equal(t, reranker.Cut{Answer: scores[2].AnswerUsed}, scores[2].Cut)
		assert.Equal(t, reranker.Cut{Query: true},
			s.score(t, s.request(long, reranker.Candidate{Question: "router"}))[0].Cut)
	},

	"a text that is clipped before the model sees it counts as cut": func(t *testing.T, s subject) {
		padded := "router" + strings.Repeat(" ", reranker.MaxTextBytes) + "update"
		scores := s.score(t, s.request(padded,
			reranker.Candidate{Question: padded}, reranker.Candidate{Question: "router", Answer: padded}))
		assert.Equal(t, reranker.Cut{Query: true, Question: true}, scores[0].Cut)
		assert.True(t, scores[1].Cut.Query)
		assert.Equal(t, scores[1].AnswerUsed, scores[1].Cut.Answer)
	},

	"a passage is part of its own answer": func(t *testing.T, s subject) {
		for i, score := range s.score(t, s.request(query, candidates...)) {
			assert.Contains(t, candidates[i].Answer, score.Passage)
		}
	},

	"a request that can never succeed is refused": func(t *testing.T, s subject) {
		for _, request := range []reranker.Request{
			s.request(" \n", candidates...),
			s.request(query, make([]reranker.Candidate, reranker.MaxCandidates+1)...),
		} {
			_, err := s.Score(t.Context(), request)
			assert.ErrorIs(t, err, reranker.ErrInvalid)
		}
	},

	"a cancelled request ends with its context's error": func(t *testing.T, s subject) {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		_, err := s.Score(ctx, s.request("Is anyone still waiting?", candidates...))
		assert.ErrorIs(t, err, context.Canceled)
	},
}

func TestEveryScorerKeepsTheContract(t *testing.T) {
	local, remote := openScorers(t)
	models, err := local.Models(t.Context())
	require.NoError(t, err)
	require.True(t, slices.IsSortedFunc(models, func(a, b reranker.Model) int {
		return strings.Compare(a.Name, b.Name)
	}))

	for where, scorer := range map[string]reranker.Scorer{"in process": local, "remote": remote} {
		t.Run(where, func(t *testing.T) {
			listed, err := scorer.Models(t.Context())
			require.NoError(t, err)
			assert.Equal(t, models, listed)
			_, err = scorer.Score(t.Context(), reranker.Request{Model: "absent", Query: query, Candidates: candidates})
			assert.ErrorIs(t, err, reranker.ErrUnknownModel)

			for _, model := range models {
				if testing.Short() && model.Name != reranker.DefaultModel {
					t.Run(model.Name, func(t *testing.T) { testenv.Slow(t) })
					continue
				}
				s := subject{scorer, model}
				for name, promise := range promises {
					t.Run(fmt.Sprintf("%s/%s", model.Name, name), func(t *testing.T) { promise(t, s) })
				}
				request := s.request(query, candidates...)
				expected := subject{local, model}.score(t, request)
				if model.Name == reranker.DefaultModel {
					request.Model = ""
				}
				assertSame(t, expected, s.score(t, request))
				assert.True(t, model.ID != "" && model.Kind != "" && model.Threshold > 0 &&
					model.Threshold < 1, "%+v", model)
			}
		})
	}
}
