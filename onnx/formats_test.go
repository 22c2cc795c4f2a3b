package onnx_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/reranker"
)

// The figures here were recorded with the last release that wrote each format.

func TestABundleOfFormat1KeepsItsScoresAndItsID(t *testing.T) {
	// It has only float32 graphs, and is served in those whatever is asked for.
	engine := open(t, inPrecision(t, "int8"))
	require.NoError(t, engine.AddBundle("old", "testdata/format-1"))
	for _, state := range []string{"uncached", "cached"} {
		scores, _ := score(t, engine, reranker.Request{Model: "old", Query: query, Candidates: candidates(t, 4)})
		assert.InEpsilonSlice(t, []float64{0.07147834, 0.04057293, 0.06153774, 0.01234981}, scores, 1e-4, state)
	}
	described, err := engine.Models(t.Context())
	require.NoError(t, err)
	assert.Contains(t, described, reranker.Model{Name: "old", ID: "72705facbc778ac1", Kind: "split", Threshold: 0.3})
}

// This bundle is as `match2 train` wrote them: with an adapter, a look-alike head and patterns of text to ignore.
func TestABundleOfFormat3KeepsItsScoresAndItsID(t *testing.T) {
	engine := open(t, fetched(t))
	require.NoError(t, engine.AddBundle("old", "testdata/format-3"))
	request := reranker.Request{
		Model: "old",
		Query: "RE: [Shell] keep a job running after I log out\nThanks",
		Candidates: []reranker.Candidate{
			{Question: "Job stops at logout", Answer: "Use nohup."},
			{Question: "Bake bread"},
			{Question: "Hi team,\nstop a job running after I log out", Answer: "Send it SIGHUP."},
		},
	}
	scores, _ := score(t, engine, request)
	assert.InEpsilonSlice(t, []float64{0.67577911, 0.00800692, 0.75835511}, scores, 1e-3)
	explanation, err := engine.Explain(t.Context(), "old", request.Query, request.Candidates[0])
	require.NoError(t, err)
	assert.Equal(t, []string{"use", "no", "##hu", "##p", "."}, explanation.AnswerTokens)
	assert.Empty(t, explanation.Passage)
	described, err := engine.Models(t.Context())
	require.NoError(t, err)
	assert.Contains(t, described, reranker.Model{Name: "old", ID: "d9211a34ef1db6dd", Kind: "split", Threshold: 0.25})
}

func TestSentenceVectorsStillMatchThoseThatWereStored(t *testing.T) {
	assertVectorsAsStored(t, open(t, inPrecision(t, "int8")))
}
