package onnx_test

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/examples/helpdesk/sample"
	"match2/onnx"
	"match2/reranker"
)

const query = "How do I keep a job running after logout?"

// How far a logit may be from float32's.
const (
	halfTolerance = 0.05
	int8Tolerance = 0.5
)

var models = []string{"match2", "cross-encoder"}

// TestMain keeps an engine open, so that those of the tests share its encoders and need not load them.
func TestMain(m *testing.M) {
	if config, err := onnx.ConfigFromEnv(); err == nil {
		config.Device, config.Precision, config.Store = "cpu", "", onnx.StoreConfig{}
		if engine, err := onnx.Open(config); err == nil { // Each test will name an error.
			defer engine.Close()
		}
	}
	m.Run()
}

func fetched(t testing.TB) onnx.Config {
	config, err := onnx.ConfigFromEnv()
	require.NoError(t, err)
	config.Device, config.Precision = "cpu", ""
	return config
}

func inPrecision(t testing.TB, precision string) onnx.Config {
	config := fetched(t)
	config.Precision = precision
	return config
}

func open(t testing.TB, config onnx.Config) *onnx.Engine {
	engine, err := onnx.Open(config)
	require.NoError(t, err)
	t.Cleanup(func() { engine.Close() })
	return engine
}

// ownHome has the fetched files as links, so that a test can replace any of them.
func ownHome(t *testing.T) onnx.Config {
	config, home := fetched(t), t.TempDir()
	for _, pattern := range []string{"runtime/*", "pretrained/*/*/*"} {
		files, err := filepath.Glob(filepath.Join(config.Home, pattern))
		require.NoError(t, err)
		for _, file := range files {
			link := filepath.Join(home, strings.TrimPrefix(file, config.Home))
			require.NoError(t, os.MkdirAll(filepath.Dir(link), 0o755))
			require.NoError(t, os.Symlink(file, link))
		}
	}
	config.Home = home
	return config
}

// candidates returns awkward ones first, then the sample's.
func candidates(t testing.TB, count int) []reranker.Candidate {
	all := []reranker.Candidate{
		{Question: "job", Answer: "nohup"},
		{Question: "Why does my script end with my SSH session?"},
		{Question: strings.Repeat("why does the job stop ", 60), Answer: strings.Repeat("use nohup or tmux ", 90)},
		{Question: "Café\u00a0漢字 [SEP] 🎉?", Answer: "\u200b"},
	}
	for question, err := range sample.Questions(t.Context()) {
		require.NoError(t, err)
		all = append(all, reranker.Candidate{Question: question.Title, Answer: question.Answer})
	}
	return all[:count]
}

func score(t testing.TB, scorer reranker.Scorer, request reranker.Request) ([]float64, reranker.Stats) {
	result, err := scorer.Score(t.Context(), request)
	require.NoError(t, err)
	values := make([]float64, len(result.Scores))
	for i, score := range result.Scores {
		values[i] = score.Value
	}
	return values, result.Stats
}

// assertLogitsWithin compares before the sigmoid, which would hide an error in a score near 0 or 1.
func assertLogitsWithin(t *testing.T, tolerance float64, expected, scores []float64, what string) {
	t.Helper()
	require.Len(t, scores, len(expected))
	logit := func(score float64) float64 { return math.Log(score / (1 - score)) }
	var largest float64
	for i, score := range scores {
		largest = max(largest, math.Abs(logit(score)-logit(expected[i])))
	}
	t.Logf("%s: the logits differ by up to %.2g", what, largest)
	assert.LessOrEqual(t, largest, tolerance, what)
}
