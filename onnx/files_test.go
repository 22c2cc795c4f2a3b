package onnx_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/internal/bundle"
	"match2/onnx"
	"match2/reranker"
	"match2/tools/testenv"
)

func TestAMissingOrCorruptFileNamesTheFix(t *testing.T) {
	for _, pattern := range []string{
		"runtime/*", "pretrained/sentence*/*/model.safetensors", "pretrained/sentence*/*/tokenizer.json",
	} {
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
	testenv.Slow(t)
	config, warnings := ownHome(t), make(chan error, 10)
	config.Warn = func(err error) { warnings <- err }
	engine, installed := open(t, config), filepath.Join(config.Home, "models", "mine")
	require.NoError(t, os.MkdirAll(filepath.Dir(installed), 0o755))
	scoresOf := func(model string) []float64 {
		scores, _ := score(t, engine, reranker.Request{Model: model, Query: query, Candidates: candidates(t, 2)})
		return scores
	}
	// Renaming a link is atomic, so the engine never sees a folder that is half copied.
	install := func(folder string) {
		require.NoError(t, os.Symlink(folder, installed+".new"))
		require.NoError(t, os.Rename(installed+".new", installed))
	}

	install(testenv.Path(t, "models/match2"))
	assert.Equal(t, scoresOf("match2"), scoresOf("mine"))

	install(testenv.Path(t, "models/cross-encoder"))
	require.Eventually(t, func() bool {
		models, _ := engine.Models(t.Context())
		return slices.ContainsFunc(models, func(m reranker.Model) bool { return m.Name == "mine" && m.Kind != "split" })
	}, time.Minute, 100*time.Millisecond)
	expected := scoresOf("cross-encoder")
	assert.Equal(t, expected, scoresOf("mine"))

	corrupt := t.TempDir()
	require.NoError(t, os.CopyFS(corrupt, os.DirFS(testenv.Path(t, "models/match2"))))
	require.NoError(t, os.WriteFile(filepath.Join(corrupt, "match.onnx"), []byte("half copied"), 0o600))
	install(corrupt)
	assert.ErrorIs(t, <-warnings, bundle.ErrCorrupt)
	assert.Equal(t, expected, scoresOf("mine"), "the loaded model goes on serving")
}
