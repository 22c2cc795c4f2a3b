package onnx_test

import (
	"os"
	"os/exec"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/reranker"
	"match2/tools/testenv"
)

func TestCheaperPrecisionsStayCloseToFloat32(t *testing.T) {
	testenv.Slow(t)
	exact, bytes, halves := open(t, inPrecision(t, "fp32")), open(t, inPrecision(t, "int8")),
		open(t, inPrecision(t, "fp16"))
	for _, model := range models {
		request := reranker.Request{Model: model, Query: query, Candidates: candidates(t, 10)}
		expected, _ := score(t, exact, request)
		scores, _ := score(t, bytes, request)
		assert.NotEqual(t, expected, scores, "%s has no int8 graph", model)
		assertLogitsWithin(t, int8Tolerance, expected, scores, model+" in int8")

		request.Model = model + "-rounded"
		require.NoError(t, halves.AddBundle(request.Model, roundedToHalf(t, model)))
		scores, _ = score(t, halves, request)
		assert.NotEqual(t, expected, scores)
		assertLogitsWithin(t, halfTolerance, expected, scores, model+" in fp16")
	}
}

// roundedToHalf returns a copy of a bundle whose fp16 graph rounds after each node, as on a GPU.
func roundedToHalf(t *testing.T, model string) string {
	folder := t.TempDir()
	require.NoError(t, os.CopyFS(folder, os.DirFS(testenv.Path(t, "models/"+model))))
	printed, err := exec.CommandContext(t.Context(), testenv.Built(t, ".venv/bin/python"), "testdata/round_to_half.py",
		folder).CombinedOutput()
	require.NoError(t, err, string(printed))
	return folder
}

func TestInt8ScoresDependOnNeitherBatchNorCache(t *testing.T) {
	// The numbered ones have equal lengths, so they share runs.
	config, list := withStore(t), append(candidates(t, 8), numbered(7, 3)...)
	config.Precision = "int8"
	inBatches := func(scorer reranker.Scorer, model string, size int) (scores []float64, stats reranker.Stats) {
		for batch := range slices.Chunk(list, size) {
			part, work := score(t, scorer, reranker.Request{Model: model, Query: query, Candidates: batch})
			scores = append(scores, part...)
			stats.Add(work)
		}
		return scores, stats
	}
	uncached := config
	uncached.CacheBytes, uncached.Store.Bytes = 0, 0
	engine := open(t, uncached)
	expected, _ := inBatches(engine, "cross-encoder", len(list))
	alone, _ := inBatches(engine, "cross-encoder", 1)
	assert.Equal(t, expected, alone)
	expected, _ = inBatches(engine, "match2", len(list))

	// The match graph's sums are in float32, and padding changes their order.
	engine = open(t, config)
	alone, _ = inBatches(engine, "match2", 1)
	assertLogitsWithin(t, 1e-5, expected, alone, "matched one by one")

	// The encodings are the same to the last bit, though each was made in a request of its own.
	fromMemory, stats := inBatches(engine, "match2", len(list))
	assert.Equal(t, expected, fromMemory)
	assert.Equal(t, 1, stats.EncodedTexts, "only the query")
	sweep(t, engine, list, "match2")
	require.NoError(t, engine.Close())
	fromDisk, stats := inBatches(open(t, config), "match2", len(list))
	assert.Equal(t, expected, fromDisk)
	assert.Equal(t, 1, stats.EncodedTexts, "only the query")
}

func TestAnotherPrecisionTakesNothingFromTheStore(t *testing.T) {
	config := withStore(t)
	for _, config.Precision = range []string{"int8", "fp32"} {
		engine := open(t, config)
		_, stats := score(t, engine, reranker.Request{Query: query, Candidates: numbered(1, 1)})
		assert.Zero(t, stats.CachedTexts)
		assert.Equal(t, 1, sweep(t, engine, numbered(1, 1), "match2"))
		require.NoError(t, engine.Close())
	}
}
