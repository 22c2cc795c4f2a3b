package reranker_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/reranker"
)

// byQuestion gives each question a fixed score.
type byQuestion map[string]float64

func (byQuestion) Models(context.Context) ([]reranker.Model, error) { return nil, nil }

func (b byQuestion) Score(_ context.Context, request reranker.Request) (result reranker.Result, _ error) {
	for _, c := range request.Candidates {
		result.Scores = append(result.Scores, reranker.Score{Value: b[c.Question], AnswerUsed: c.Answer != ""})
	}
	return result, nil
}

func TestAQuestionWithoutAnAnswerHidesNoDuplicateThatHasOne(t *testing.T) {
	scorer := byQuestion{"open": 0.9, "other": 0.5, "middle": 0.3, "solved": 0.1}
	repeats := func(ids ...string) reranker.Links { return reranker.Links{Originals: ids} }
	type linksOf = map[string]reranker.Links
	hidden, shown := []string{"open", "other"}, []string{"solved", "open"}
	for name, c := range map[string]struct {
		links linksOf
		want  []string
	}{
		"no links":           {nil, hidden},
		"a closed duplicate": {linksOf{"open": repeats("solved")}, shown},
		"an open original":   {linksOf{"solved": repeats("open")}, shown},
		"a chain":            {linksOf{"open": repeats("middle"), "middle": repeats("solved")}, shown},
		"siblings":           {linksOf{"open": repeats("middle"), "solved": repeats("middle")}, shown},
		"a cycle": {
			linksOf{"open": repeats("middle"), "middle": repeats("solved"), "solved": repeats("open")}, shown,
		},
		"a link to itself":     {linksOf{"open": repeats("open")}, hidden},
		"a value that is none": {linksOf{"open": repeats("none"), "solved": repeats("none")}, hidden},
		"both answered":        {linksOf{"other": repeats("solved")}, hidden},
		"the better original":  {linksOf{"open": repeats("solved", "other")}, []string{"other", "open"}},
		"a rejected link": {
			linksOf{"open": repeats("solved"), "solved": {Rejected: []string{"open"}}}, hidden,
		},
	} {
		var documents []reranker.Document
		for _, pair := range [][2]string{{"open", ""}, {"middle", " "}, {"other", "Yes."}, {"solved", "So."}} {
			links := c.links[pair[0]]
			links.ID = pair[0]
			documents = append(documents, reranker.Document{Question: pair[0], Answers: pair[1:], Links: links})
		}
		ranking, err := reranker.Rank(t.Context(), scorer, reranker.Query{Text: "?", TopN: 2, MinScore: 0.4}, documents)
		require.NoError(t, err)
		first, second := ranking.Results[0], ranking.Results[1]
		assert.Equal(t, c.want, []string{documents[first.Index].Question, documents[second.Index].Question}, name)
		assert.Equal(t, 0.9, first.Score, name)
		assert.Equal(t, c.want[0] != "open", first.Wording == "open", name)
	}
}

func TestOnlyAQueryOfOneLineIsScoredAgainstTheTitleToo(t *testing.T) {
	scorer := byQuestion{"Order": 0.8, "Order\nIt is late.": 0.3, "Help": 0.1, "Help\nMy order": 0.6}
	documents := []reranker.Document{
		{Question: "Order\nIt is late.", Title: "Order", Answers: []string{"", "Wait."}},
		{Question: "Help\nMy order", Title: "Help"},
	}
	for query, want := range map[string][]reranker.Ranked{
		"Order\n": {
			{Index: 0, Score: 0.8, Answer: 1, TitleAlone: true}, {Index: 1, Score: 0.6, Answer: reranker.NoAnswer},
		},
		"Order\nIt is broken.": {{Index: 1, Score: 0.6, Answer: reranker.NoAnswer}, {Index: 0, Score: 0.3, Answer: 1}},
	} {
		ranking, err := reranker.Rank(t.Context(), scorer, reranker.Query{Text: query}, documents)
		require.NoError(t, err)
		assert.Equal(t, want, ranking.Results, query)
	}
	assert.Len(t, reranker.CandidatesOf(documents), 6, "a sweep encodes both")
}

func TestDifferentQuestionsShareTheScoreOfTheirTitle(t *testing.T) {
	scorer := byQuestion{
		"Help": 0.9, "HELP ": 0.9, "Help\nIt is late.": 0.1, "HELP \nNot here": 0.1, "Help\nRefund": 0.6,
	}
	late := reranker.Document{Question: "Help\nIt is late.", Title: "Help", Links: reranker.Links{ID: "late"}}
	missing := reranker.Document{Question: "HELP \nNot here", Title: "HELP "}
	linked := missing
	linked.Links.Originals = []string{"late"}
	for name, c := range map[string]struct {
		documents []reranker.Document
		want      []float64
	}{
		"different":        {[]reranker.Document{late, missing}, []float64{0.45, 0.45}},
		"sent twice":       {[]reranker.Document{late, late}, []float64{0.9, 0.9}},
		"known duplicates": {[]reranker.Document{late, linked}, []float64{0.9, 0.9}},
		"a body matches": {
			[]reranker.Document{late, missing, {Question: "Help\nRefund", Title: "Help"}}, []float64{0.6, 0.3, 0.3},
		},
	} {
		ranking, err := reranker.Rank(t.Context(), scorer, reranker.Query{Text: "Help"}, c.documents)
		require.NoError(t, err)
		for i, want := range c.want {
			assert.InDelta(t, want, ranking.Results[i].Score, 1e-9, name)
		}
	}
}
