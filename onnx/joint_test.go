package onnx_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/onnx"
	"match2/reranker"
	"match2/tools/testenv"
)

// installJointBundles makes a tiny bundle of each similarity function and variant, and returns PyTorch's scores.
func installJointBundles(t *testing.T, home string, requests []reranker.Request) (scores map[string][][]float64) {
	var given []map[string]any
	for _, request := range requests {
		given = append(given, map[string]any{"query": request.Query, "candidates": request.Candidates})
	}
	input, err := json.Marshal(given)
	require.NoError(t, err)
	python := exec.CommandContext(t.Context(), testenv.Built(t, ".venv/bin/python"),
		testenv.Path(t, "train/tests/joint_fixtures.py"), home)
	var messages strings.Builder
	python.Env, python.Stdin, python.Stderr = append(os.Environ(), "OMP_NUM_THREADS=1"), bytes.NewReader(input),
		&messages
	printed, err := python.Output()
	require.NoError(t, err, messages.String())
	require.NoError(t, json.Unmarshal(printed, &scores))
	return scores
}

func TestJoint(t *testing.T) {
	testenv.Slow(t)
	list := append(candidates(t, 4), []reranker.Candidate{
		{Question: "How do I update the router?", Answer: "Choose update on the router."},
		{Question: "How do I update the camera?", Answer: "Choose update on the camera."},
		{Question: "How do I remove the printer?", Answer: "Choose remove on the printer, then restart."},
		{Question: "\u200b", Answer: "restart"},
	}...)
	const answered = 6
	var long []reranker.Candidate // more than a window
	for i := range 70 {
		long = append(long, reranker.Candidate{Question: strings.Repeat("server ", 1+i%10),
			Answer: strings.Repeat("on ", i/10)})
	}
	requests := []reranker.Request{{Query: "update router", Candidates: list}, {Query: query, Candidates: list},
		{Query: "server", Candidates: long}}
	config := ownHome(t)
	reference := installJointBundles(t, config.Home, requests)
	require.Len(t, reference, 11)
	engineOf := func(precision string, cacheBytes uint64) *onnx.Engine {
		config := config
		config.Precision, config.CacheBytes, config.Store = precision, cacheBytes, onnx.StoreConfig{}
		return open(t, config)
	}
	inBatches := func(engine *onnx.Engine, model string, request reranker.Request, size int) (scores []float64) {
		for batch := range slices.Chunk(request.Candidates, size) {
			part, _ := score(t, engine, reranker.Request{Model: model, Query: request.Query, Candidates: batch})
			scores = append(scores, part...)
		}
		return scores
	}

	t.Run("scores equal PyTorch alone and in any batch", func(t *testing.T) {
		engine := engineOf("fp32", 0)
		for model, expected := range reference {
			require.Greater(t, slices.Max(expected[0])-slices.Min(expected[0]), 1e-3, model)
			for r, request := range requests {
				for _, size := range []int{1, 3, len(long)} {
					assert.InDeltaSlice(t, expected[r], inBatches(engine, model, request, size), 1e-5,
						"%s, request %d, batches of %d", model, r, size)
				}
			}
		}
	})

	t.Run("the graphs for a GPU give the same scores", func(t *testing.T) {
		engine := engineOf("fp16", 0)
		for _, model := range []string{"dot", "bert-attn"} {
			assert.InDeltaSlice(t, reference[model][0], inBatches(engine, model, requests[0], len(list)), 0.005, model)
		}
	})

	quantized := engineOf("int8", 1<<20)
	t.Run("the archived pattern is cached", func(t *testing.T) {
		request := reranker.Request{Model: "dot", Query: query, Candidates: slices.Clone(list)}
		cold, stats := score(t, quantized, request)
		assert.Equal(t, []int{0, len(list) + 2*answered}, []int{stats.CachedTexts, stats.EncodedTexts})
		warm, stats := score(t, quantized, request)
		assert.Equal(t, []int{answered, len(list) + answered}, []int{stats.CachedTexts, stats.EncodedTexts})
		assert.Equal(t, cold, warm)

		request.Candidates[0].Answer, request.Candidates[4].Question = "browser", "browser"
		_, stats = score(t, quantized, request)
		assert.Equal(t, answered-2, stats.CachedTexts, "an edit of either text is a new pattern")
		request.Model = "cos"
		_, stats = score(t, quantized, request)
		assert.Zero(t, stats.CachedTexts, "each model has its own")
	})

	t.Run("int8 is close, and the same to the bit in any batch", func(t *testing.T) {
		for model, expected := range reference {
			alone := inBatches(quantized, model, requests[0], 1)
			assert.Equal(t, alone, inBatches(quantized, model, requests[0], len(list)), model)
			assert.InDeltaSlice(t, expected[0], alone, 0.02, model)
		}
	})

	t.Run("a sweep stores the patterns alone, and they outlast a restart", func(t *testing.T) {
		stored := config
		stored.Store = onnx.StoreConfig{Folder: t.TempDir(), Bytes: 64 << 20}
		first := open(t, stored)
		sweep(t, first, list, "dot", "match2-q", "bert-attn")
		assert.EqualValues(t, answered, first.StoreStats().Written)
		require.NoError(t, first.Close())
		scores, stats := score(t, open(t, stored), reranker.Request{Model: "dot", Query: query, Candidates: list})
		assert.Equal(t, answered, stats.CachedTexts)
		assert.InDeltaSlice(t, reference["dot"][1], scores, 1e-5)
	})

	t.Run("a score says whether it used the answer", func(t *testing.T) {
		for model := range reference {
			result, err := quantized.Score(t.Context(),
				reranker.Request{Model: model, Query: query, Candidates: list[:2]})
			require.NoError(t, err)
			readsAnswers := model != "match2-q" && model != "bert"
			assert.Equal(t, []bool{readsAnswers, false},
				[]bool{result.Scores[0].AnswerUsed, result.Scores[1].AnswerUsed}, model)
		}
	})

	t.Run("what cannot be scored", func(t *testing.T) {
		_, err := quantized.Score(t.Context(), reranker.Request{Model: "dot", Query: "\u200b", Candidates: list})
		assert.ErrorIs(t, err, reranker.ErrInvalid)
		cancelled, cancel := context.WithCancel(t.Context())
		cancel()
		_, err = quantized.Score(cancelled, reranker.Request{Model: "dot", Query: query, Candidates: list})
		assert.ErrorIs(t, err, context.Canceled)

		folder := filepath.Join(config.Home, "models", "l1")
		manifest, err := os.ReadFile(filepath.Join(folder, "manifest.json"))
		require.NoError(t, err)
		for i, c := range [][3]string{
			{`"patterns"`, `"other"`, `"joint" must have`},
			{`"bridge.onnx"`, `"other.onnx"`, "does not list other.onnx"},
			{`"patterns"`, `"pooled"`, "does not run on cpu"},
		} {
			require.NoError(t, os.WriteFile(filepath.Join(folder, "manifest.json"),
				bytes.Replace(manifest, []byte(c[0]), []byte(c[1]), 1), 0o644))
			assert.ErrorContains(t, quantized.AddBundle(fmt.Sprint("broken", i), folder), c[2])
		}
	})
}
