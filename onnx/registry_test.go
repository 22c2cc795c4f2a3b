package onnx

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/internal/bundle"
	"match2/reranker"
)

type idleModel struct{}

func (idleModel) score(context.Context, reranker.Request) (reranker.Result, error) {
	return reranker.Result{}, nil
}
func (idleModel) load() error { return nil }
func (idleModel) close()      {}

func TestNoRequestWaitsForALoadPastItsDeadlineOrForAReloadAtAll(t *testing.T) {
	loading, mayEnd := make(chan string), make(chan struct{})
	bundles := &catalog{home: bundle.Home(t.TempDir())}
	r := newRegistry(bundles.open, func(b *bundle.Bundle) (model, error) {
		loading <- b.Kind
		<-mayEnd
		return idleModel{}, nil
	}, nil)
	defer r.close()
	folder := t.TempDir()
	install := func(model string) {
		manifest, err := os.ReadFile(filepath.Join("..", "models", model, "manifest.json"))
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(filepath.Join(folder, "manifest.json"), manifest, 0o600))
	}
	served := func(ctx context.Context) (kind string, err error) {
		err = r.use(ctx, "mine", func(m *loaded) error { kind = m.bundle.Kind; return nil })
		return kind, err
	}
	install("match2-v1")
	require.NoError(t, bundles.add("mine", folder))

	impatient, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	_, err := served(impatient)
	require.ErrorIs(t, err, context.DeadlineExceeded)
	<-loading
	mayEnd <- struct{}{}

	install("cross-encoder")
	require.Equal(t, bundle.CrossEncoder, <-loading)
	kind, err := served(t.Context())
	require.NoError(t, err)
	assert.Equal(t, bundle.Split, kind, "the old model serves while the new one loads")
	mayEnd <- struct{}{}
	assert.Eventually(t, func() bool { kind, _ := served(t.Context()); return kind == bundle.CrossEncoder },
		time.Minute, time.Millisecond)
}
