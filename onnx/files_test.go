package onnx_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/onnx"
	"match2/reranker"
	"match2/tools/testenv"
)

func TestAMissingOrCorruptFileNamesTheFix(t *testing.T) {
	for _, pattern := range []string{"runtime/*", "pretrained/sentence*/*/model.safetensors", "pretrained/sentence*/*/tokenizer.json"} {
		config := ownHome(t)
		files, _ := filepath.Glob(filepath.Join(config.Home, pattern))
		require.Len(t, files, 1)
		content, err := os.ReadFile(files[0])
		require.NoError(t, err)

		require.NoError(t, os.Remove(files[0]))
		_, err = onnx.Open(config)
		assert.ErrorContains(t, err, files[0]+" is missing; run `match2 fetch")

		content[len(content)/2]++
		require.NoError(t, os.WriteFile(files[0], content, 0o600))
		_, err = onnx.Open(config)
		assert.ErrorContains(t, err, files[0]+" is corrupt")
		assert.ErrorContains(t, err, "run `match2 fetch")
	}

	config := fetched(t)
	config.Library = testenv.Path(t, "go.mod")
	_, err := onnx.Open(config)
	assert.ErrorContains(t, err, "MATCH2_ONNXRUNTIME names")
}

func TestAModelIsReplacedWithoutARestart(t *testing.T) {
	config, warnings := ownHome(t), make(chan error, 10)
	config.Warn = func(err error) { warnings <- err }
	engine, folder := open(t, config), filepath.Join(config.Home, "models", "mine")
	scoresOf := func(model string) []float64 {
		scores, _ := score(t, engine, reranker.Request{Model: model, Query: query, Candidates: candidates(t, 2)})
		return scores
	}
	install := func(model string) {
		require.NoError(t, os.RemoveAll(folder))
		require.NoError(t, os.CopyFS(folder, os.DirFS(testenv.Path(t, "models/"+model))))
	}

	install("match2")
	assert.Equal(t, scoresOf("match2"), scoresOf("mine"))
	install("cross-encoder")
	expected := scoresOf("cross-encoder")
	require.Eventually(t, func() bool { return assert.ObjectsAreEqual(expected, scoresOf("mine")) }, time.Minute, 100*time.Millisecond)

	install("match2")
	require.NoError(t, os.WriteFile(filepath.Join(folder, "match.onnx"), []byte("half copied"), 0o600))
	require.Eventually(t, func() bool { return assert.Equal(t, expected, scoresOf("mine")) && len(warnings) > 0 }, time.Minute, 100*time.Millisecond)
	assert.ErrorContains(t, <-warnings, "match.onnx is corrupt")
}
