package onnx_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/onnx"
	"match2/reranker"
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
		list[i] = reranker.Candidate{Question: fmt.Sprint("Why does job ", i, " stop?"), Answer: fmt.Sprint(i, strings.Repeat(" nohup", answerWords))}
	}
	return list
}

func TestTheStoreGivesTheSameScoresAfterARestartAndAfterDamage(t *testing.T) {
	config, request := withStore(t), reranker.Request{Query: query, Candidates: numbered(6, 5)}
	afterRestart := func() ([]float64, int) {
		engine := open(t, config)
		defer engine.Close()
		scores, stats := score(t, engine, request)
		return scores, stats.EncodedTexts
	}
	cold, encoded := afterRestart()
	require.Equal(t, 13, encoded)

	config.CacheBytes = 0 // The store works alone too.
	stored, encoded := afterRestart()
	assert.Equal(t, cold, stored)
	assert.Equal(t, 1, encoded, "only the query")

	segments, err := filepath.Glob(filepath.Join(config.Store.Folder, "0*"))
	require.NoError(t, err)
	content, err := os.ReadFile(segments[0])
	require.NoError(t, err)
	content[100] ^= 0x40
	require.NoError(t, os.WriteFile(segments[0], content[:len(content)-1], 0o600))
	mended, encoded := afterRestart()
	assert.InDeltaSlice(t, cold, mended, 1e-5)
	assert.Equal(t, 3, encoded, "the query, the changed entry and the torn one")
}

func TestWhatIsUsedInMemoryReturnsToADeletedStore(t *testing.T) {
	config, list := withStore(t), numbered(6, 5)
	engine := open(t, config)
	reports, err := engine.Warm(t.Context(), reranker.WarmRequest{Models: []string{"match2", "cross-encoder", "match2"}, Candidates: list})
	require.NoError(t, err)
	assert.Equal(t, []int{12, 12}, []int{reports[0].Texts, reports[0].Encoded})
	assert.Greater(t, reports[0].Bytes, uint64(18*384*4), "each entry has a pooled vector")
	require.EqualValues(t, 18, engine.StoreStats().Written, "a report comes once all is on disk")

	require.NoError(t, os.RemoveAll(config.Store.Folder))
	require.Eventually(t, func() bool {
		_, err := os.Stat(config.Store.Folder)
		return err == nil && engine.StoreStats().Folder != ""
	},
		time.Minute, 10*time.Millisecond)
	require.Eventually(t, func() bool {
		_, stats := score(t, engine, reranker.Request{Query: query, Candidates: list[:2]})
		return stats.EncodedTexts == 1 && engine.StoreStats().Written == 18+6
	}, time.Minute, 100*time.Millisecond)
}

func TestAStoreThatCannotBeWrittenFailsWarmingButNoQuery(t *testing.T) {
	config, list := withStore(t), numbered(2, 5)
	require.NoError(t, os.WriteFile(config.Store.Folder, nil, 0o600))
	engine := open(t, config)
	_, err := engine.Warm(t.Context(), reranker.WarmRequest{Models: []string{"match2"}, Candidates: list})
	assert.ErrorContains(t, err, "the store cannot be written")
	_, stats := score(t, engine, reranker.Request{Query: query, Candidates: list})
	assert.Equal(t, 4, stats.CachedTexts)

	_, err = engine.Warm(t.Context(), reranker.WarmRequest{Models: []string{"gpt"}, Candidates: list})
	assert.ErrorIs(t, err, reranker.ErrUnknownModel)
}

func TestALargeMissHoldsUpNoCachedQueryAndOutlivesItsCancellation(t *testing.T) {
	config := withStore(t)
	config.Threads = 1
	engine, cached := open(t, config), reranker.Request{Query: query, Candidates: candidates(t, 2)}
	expected, stats := score(t, engine, cached)
	known := uint64(stats.EncodedTexts - 1 + len(cached.Candidates)) // Two encoders read each question.

	large := reranker.Request{Query: query, Candidates: numbered(reranker.MaxCandidates, 100)}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ended := make(chan error, 1)
	go func() {
		_, err := engine.Score(ctx, large)
		ended <- err
	}()
	require.Eventually(t, func() bool { return engine.StoreStats().Written > known }, time.Minute, 5*time.Millisecond)
	for range 3 {
		scores, stats := score(t, engine, cached)
		assert.Equal(t, expected, scores)
		assert.Equal(t, 1, stats.EncodedTexts)
	}
	cancel()
	require.ErrorIs(t, <-ended, context.Canceled, "the cached queries were answered while it ran")

	require.NoError(t, engine.Close())
	kept, restarted := engine.StoreStats().Written-known, open(t, config)
	ctx, cancel = context.WithCancel(t.Context())
	defer cancel()
	go func() {
		_, err := restarted.Score(ctx, large)
		ended <- err
	}()
	assert.Eventually(t, func() bool { return restarted.StoreStats().Read >= kept }, time.Minute, 5*time.Millisecond)
	cancel()
	assert.ErrorIs(t, <-ended, context.Canceled)
}
