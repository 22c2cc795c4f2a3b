package onnx_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/onnx"
	"match2/reranker"
	"match2/tools/testenv"
)

// These figures come from release 0.1.0's match2 serve, in which match2-v1 was the default.
var (
	storedCandidates = []reranker.Candidate{{Question: "Job stops at logout", Answer: "Use nohup."},
		{Question: "Bake bread"}}
	storedScores = []float64{0.63651569, 0.01133577}
)

const firstDefaultID = "ff16146ab6a7c96e"

func TestTheFirstDefaultScoresAsItDid(t *testing.T) {
	engine := open(t, fetched(t))
	scores, _ := score(t, engine, reranker.Request{Model: "match2-v1", Query: query, Candidates: storedCandidates})
	// Another kind of processor rounds the query's int8 products differently.
	assertLogitsWithin(t, 0.1, storedScores, scores, "match2-v1")
	described, err := engine.Models(t.Context())
	require.NoError(t, err)
	assert.Contains(t, described, reranker.Model{Name: "match2-v1", ID: firstDefaultID, Kind: "split", Threshold: 0.32})
}

func TestMissingWeightsAreAnErrorEvenIfTheManifestNamesAStandIn(t *testing.T) {
	config := ownHome(t)
	folder := filepath.Join(config.Home, "models", "match2")
	require.NoError(t, os.CopyFS(folder, os.DirFS(testenv.Path(t, "models/match2"))))
	manifest, err := os.ReadFile(filepath.Join(folder, "manifest.json"))
	require.NoError(t, err)
	stored := strings.Replace(string(manifest), "{", `{"standIn": "match2-v1",`, 1)
	require.NoError(t, os.WriteFile(filepath.Join(folder, "manifest.json"), []byte(stored), 0o600))
	open(t, config)

	weights, _ := filepath.Glob(filepath.Join(config.Home, "pretrained", "ibm-granite*small*"))
	require.Len(t, weights, 1)
	require.NoError(t, os.RemoveAll(weights[0]))
	_, err = onnx.Open(config)
	assert.ErrorContains(t, err, "run `match2 fetch match2`")
}

func TestANewThresholdLeavesTheCacheWarmAndNoBundleChangesTheVectors(t *testing.T) {
	config := ownHome(t)
	install := func(name, from string, edit *strings.Replacer) {
		folder := filepath.Join(config.Home, "models", name)
		require.NoError(t, os.CopyFS(folder, os.DirFS(testenv.Path(t, "models/"+from))))
		manifest, err := os.ReadFile(filepath.Join(folder, "manifest.json"))
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(filepath.Join(folder, "manifest.json"), []byte(edit.Replace(string(manifest))),
			0o600))
	}
	install("stricter", "match2", strings.NewReplacer(`"threshold": 0.`, `"threshold": 0.9`))
	install("shorter", "match2", strings.NewReplacer(`"context": 48`, `"context": 16`))
	install("match2-v1", "cross-encoder", strings.NewReplacer())

	engine := open(t, config)
	for _, c := range []struct {
		model   string
		encoded int
	}{{"match2", 4}, {"stricter", 1}, {"shorter", 2}} {
		_, stats := score(t, engine, reranker.Request{Model: c.model, Query: query, Candidates: storedCandidates})
		assert.Equal(t, c.encoded, stats.EncodedTexts, c.model)
	}
	assertVectorsAsStored(t, engine)
}

func assertVectorsAsStored(t *testing.T, engine *onnx.Engine) {
	vectors, err := engine.Embed(t.Context(), []string{query})
	require.NoError(t, err)
	assert.InDeltaSlice(t, []float32{0.0023144586, 0.07582243, -0.046062253, 0.0037527161}, vectors[0][:4], 1e-5)
}

// Collections hold these, so no retraining may move them. They are Hugging Face's, from the pretrained weights.
func TestMultilingualVectorsAreThePretrainedOnes(t *testing.T) {
	vectors, err := open(t, inPrecision(t, "int8")).EmbedWith(t.Context(), "match2-multilingual",
		[]string{"Wie setze ich mein Passwort zurück? パスワード"})
	require.NoError(t, err)
	require.Len(t, vectors[0], 384)
	assert.InDeltaSlice(t, []float32{-0.035072446, 0.0021794685, -0.005128572, -0.003432323}, vectors[0][:4], 1e-5)
}
