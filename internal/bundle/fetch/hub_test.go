package fetch_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/internal/bundle/fetch"
)

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestABusyHubAndADroppedDownloadAreRetried(t *testing.T) {
	b, path, _ := setUp(t, weights)
	var requests atomic.Int64
	t.Setenv("HF_ENDPOINT", serve(t, func(w http.ResponseWriter, _ *http.Request) {
		switch requests.Add(1) {
		case 1:
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(http.StatusTooManyRequests)
		case 2:
			w.Header().Set("Content-Length", "11")
			_, _ = io.WriteString(w, weights[:4])
		default:
			_, _ = io.WriteString(w, weights)
		}
	}))
	var progress strings.Builder
	require.NoError(t, fetch.Fetcher{Progress: &progress}.Pretrained(t.Context(), b))
	assert.FileExists(t, path)
	assert.Equal(t, 2, strings.Count(progress.String(), "trying again"))
}

func TestOfflineOnlyTheHubsCacheIsRead(t *testing.T) {
	b, path, requests := setUp(t, weights)
	t.Setenv("HF_HUB_OFFLINE", "true")
	fetcher := fetch.Fetcher{Progress: io.Discard}
	require.ErrorContains(t, fetcher.Pretrained(t.Context(), b), "HF_HUB_OFFLINE is set")

	blobs := filepath.Join(os.Getenv("HF_HOME"), "hub", "models--maker--model", "blobs")
	require.NoError(t, os.MkdirAll(blobs, 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(blobs, "0a1b"), []byte(weights), 0o600))
	require.NoError(t, fetcher.Pretrained(t.Context(), b))
	assert.FileExists(t, path)
	assert.Zero(t, requests.Load())
}

func TestTheSavedTokenGoesToTheHubAlone(t *testing.T) {
	b, path, _ := setUp(t, weights)
	require.NoError(t, os.WriteFile(filepath.Join(os.Getenv("HF_HOME"), "token"), []byte("saved\n"), 0o600))
	storage := serve(t, func(w http.ResponseWriter, r *http.Request) {
		assert.Empty(t, r.Header.Get("Authorization"))
		_, _ = io.WriteString(w, weights)
	})
	t.Setenv("HF_ENDPOINT", serve(t, func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "Bearer saved", r.Header.Get("Authorization"))
		http.Redirect(w, r, storage, http.StatusFound)
	}))
	require.NoError(t, fetch.Fetcher{Progress: io.Discard}.Pretrained(t.Context(), b))
	assert.FileExists(t, path)
}
