package onnx_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/reranker"
)

// The figures here were recorded with the last release that wrote format 1, whose default model this bundle was.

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

func TestSentenceVectorsStillMatchThoseThatWereStored(t *testing.T) {
	assertVectorsAsStored(t, open(t, inPrecision(t, "int8")))
}
