package onnx_test

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/onnx"
	"match2/reranker"
	"match2/tools/testenv"
)

func withStore(t *testing.T) onnx.Config {
	config := fetched(t)
	config.Store = onnx.StoreConfig{Folder: filepath.Join(t.TempDir(), "store"), Bytes: 256 << 20}
	return config
}

// numbered returns candidates that share no text.
func numbered(count, answerWords int) []reranker.Candidate {
	list := make([]reranker.Candidate, count)
	for i := range list {
		list[i] = reranker.Candidate{Question: fmt.Sprint("Why does job ", i, " stop?"),
			Answer: fmt.Sprint(i, strings.Repeat(" nohup", answerWords))}
	}
	return list
}

var forum = reranker.Scope{Collection: "Forum"}

func reconcile(
	t *testing.T, engine *onnx.Engine, live []reranker.Candidate, models ...string,
) reranker.ReconcileResult {
	request := reranker.ReconcileRequest{Scope: forum, Models: models, First: math.MinInt64, Last: math.MaxInt64}
	for _, candidate := range live {
		request.Live = append(request.Live, candidate.ID())
	}
	slices.Sort(request.Live)
	result, err := engine.Reconcile(t.Context(), request)
	require.NoError(t, err)
	return result
}

// sweep makes the store hold exactly these candidates, and returns how many were missing.
func sweep(t *testing.T, engine *onnx.Engine, live []reranker.Candidate, models ...string) int {
	missing := len(reconcile(t, engine, live, models...).Missing)
	require.NoError(t,
		engine.Encode(t.Context(), reranker.EncodeRequest{Scope: forum, Models: models, Candidates: live}))
	require.Empty(t, reconcile(t, engine, live, models...).Missing)
	return missing
}

func TestTheStoreHoldsWhatASweepFindsAndNothingElse(t *testing.T) {
	config, list := withStore(t), append(numbered(4, 5), reranker.Candidate{Question: "\u200b"})
	config.CacheBytes = 0 // so that only the store can answer
	engine := open(t, config)
	encodedFor := func(candidates []reranker.Candidate, tenant string) int {
		_, stats := score(t, engine, reranker.Request{Query: query, Candidates: candidates, Tenant: tenant})
		return stats.EncodedTexts - 1
	}
	cold, _ := score(t, engine, reranker.Request{Query: query, Candidates: list})
	assert.Zero(t, engine.StoreStats().Written, "a query stores nothing")
	assert.Equal(t, 5, sweep(t, engine, list, "match2", "cross-encoder"))

	require.NoError(t, engine.Close())
	engine = open(t, config)
	stored, stats := score(t, engine, reranker.Request{Query: query, Candidates: list})
	assert.InDeltaSlice(t, cold, stored, 1e-5)
	assert.Equal(t, 1, stats.EncodedTexts, "only the query")
	assert.Equal(t, 2, encodedFor(list[:1], "another"), "tenants share nothing")

	result := reconcile(t, engine, list[1:], "gpt")
	assert.Contains(t, result.ModelError, "gpt")
	assert.Equal(t, []int{2, 0}, []int{encodedFor(list[:1], ""), encodedFor(list[1:], "")}, "erasing needs no model")

	reconcile(t, engine, nil)
	scopes, err := engine.Scopes(t.Context(), "")
	require.NoError(t, err)
	assert.Empty(t, scopes)
}

func TestANewModelTakesOverTheEncodingsThatItShares(t *testing.T) {
	config, list := ownHome(t), numbered(3, 2)
	folder := filepath.Join(config.Home, "models", "stricter")
	require.NoError(t, os.CopyFS(folder, os.DirFS(testenv.Path(t, "models/match2"))))
	manifest, err := os.ReadFile(filepath.Join(folder, "manifest.json"))
	require.NoError(t, err)
	edited := strings.Replace(string(manifest), `"threshold": 0.`, `"threshold": 0.9`, 1)
	require.NoError(t, os.WriteFile(filepath.Join(folder, "manifest.json"), []byte(edited), 0o600))

	engine := open(t, config) // with its store in memory
	sweep(t, engine, list, "match2")
	written := engine.StoreStats().Written
	assert.Equal(t, 3, sweep(t, engine, list, "stricter"))
	assert.Equal(t, written, engine.StoreStats().Written)
	assert.Len(t, reconcile(t, engine, list, "match2").Missing, 3, "the old model's candidates are gone")
}

func TestAStoreThatCannotBeWrittenFailsSweepsButNoQuery(t *testing.T) {
	config, request := withStore(t), reranker.Request{Query: query, Candidates: numbered(2, 5)}
	require.NoError(t, os.WriteFile(config.Store.Folder, nil, 0o600))
	engine := open(t, config)
	_, err := engine.Scopes(t.Context(), "")
	assert.ErrorContains(t, err, config.Store.Folder)
	score(t, engine, request)
	_, stats := score(t, engine, request)
	assert.Equal(t, 4, stats.CachedTexts)
}

func TestALargeMissHoldsUpNoStoredQuery(t *testing.T) {
	config := withStore(t)
	config.Threads = 1
	engine, stored := open(t, config), reranker.Request{Query: query, Candidates: candidates(t, 12)[4:]}
	sweep(t, engine, stored.Candidates, "match2")
	require.NoError(t, engine.Close())
	engine = open(t, config)

	large := reranker.Request{Query: query, Candidates: numbered(reranker.MaxCandidates, 100)}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ended := make(chan error, 1)
	go func() {
		_, err := engine.Score(ctx, large)
		ended <- err
	}()
	require.Eventually(t, func() bool { return onnx.EncodingsInMemory(engine) > 0 }, time.Minute, 5*time.Millisecond)
	_, stats := score(t, engine, stored)
	assert.Equal(t, 1, stats.EncodedTexts)
	cancel()
	require.ErrorIs(t, <-ended, context.Canceled, "the stored query was answered while it ran")
}
