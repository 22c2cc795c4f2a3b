package onnx

import (
	"context"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/internal/bundle"
	"match2/reranker"
)

type idleModel struct{ closed atomic.Bool }

func (*idleModel) score(context.Context, reranker.Request) (reranker.Result, error) {
	return reranker.Result{}, nil
}
func (*idleModel) load() error { return nil }
func (m *idleModel) close()    { m.closed.Store(true) }

func TestAModelThatIsReplacedOrClosedOutlastsItsRequests(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var version atomic.Uint32
		r := newRegistry(
			func(string) (*bundle.Bundle, error) { return &bundle.Bundle{ID: [32]byte{byte(version.Load())}}, nil },
			func(*bundle.Bundle) (model, error) { return new(idleModel), nil }, nil)
		used := make(chan *idleModel)
		request := func() {
			assert.NoError(t, r.use(t.Context(), "mine", func(m *loaded) error {
				used <- m.model.(*idleModel)
				time.Sleep(time.Minute)
				assert.False(t, m.model.(*idleModel).closed.Load())
				return nil
			}))
		}
		go request()
		replaced := <-used
		version.Add(1)
		time.Sleep(2 * reloadInterval)
		go request()
		current := <-used
		assert.NotSame(t, replaced, current)

		r.close()
		assert.True(t, replaced.closed.Load())
		assert.True(t, current.closed.Load())
		assert.ErrorIs(t, r.use(t.Context(), "mine", nil), errClosed)
	})
}

func TestNoRequestWaitsForALoadPastItsDeadlineOrForAReloadAtAll(t *testing.T) {
	loading, mayEnd := make(chan string), make(chan struct{})
	bundles := &catalog{home: bundle.Home(t.TempDir())}
	r := newRegistry(bundles.open, func(b *bundle.Bundle) (model, error) {
		loading <- b.Kind
		<-mayEnd
		return new(idleModel), nil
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
