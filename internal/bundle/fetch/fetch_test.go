package fetch_test

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/internal/bundle"
	"match2/internal/bundle/fetch"
)

const weights = "the weights"

// setUp returns a bundle that needs one file, and counts the requests to a hub that serves content for it.
func setUp(t *testing.T, content string) (b *bundle.Bundle, path string, requests *atomic.Int64) {
	requests = new(atomic.Int64)
	mux := http.NewServeMux()
	mux.HandleFunc("/maker/model/resolve/abc/model.safetensors", func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		_, _ = io.WriteString(w, content)
	})
	hub := httptest.NewServer(mux)
	t.Cleanup(hub.Close)
	t.Setenv("HF_ENDPOINT", hub.URL)
	t.Setenv("HF_HOME", t.TempDir())
	for _, variable := range []string{"HF_TOKEN", "HF_TOKEN_PATH", "HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE",
		"HF_HUB_OFFLINE"} {
		t.Setenv(variable, "")
	}
	t.Chdir(t.TempDir()) // The fetchers have no home, so they install here.
	pretrained := bundle.Pretrained{Repository: "maker/model", Revision: "abc", Files: map[string]bundle.File{
		bundle.Weights: {SHA256: fmt.Sprintf("%x", sha256.Sum256([]byte(weights))), Size: int64(len(weights))},
	}}
	b = &bundle.Bundle{Manifest: bundle.Manifest{Encoders: []bundle.Encoder{{Pretrained: pretrained}}}}
	return b, filepath.Join(bundle.Home("").PretrainedFolder(pretrained), bundle.Weights), requests
}

func TestAFileIsFetchedOnceAndRepaired(t *testing.T) {
	b, path, requests := setUp(t, weights)
	fetcher := fetch.Fetcher{Progress: io.Discard, Repair: true}
	require.NoError(t, fetcher.Pretrained(t.Context(), b))
	require.NoError(t, fetcher.Pretrained(t.Context(), b))
	assert.EqualValues(t, 1, requests.Load())

	require.NoError(t, os.WriteFile(path, []byte("THE WEIGHTS"), 0o600))
	require.NoError(t, fetcher.Pretrained(t.Context(), b))
	content, _ := os.ReadFile(path)
	assert.Equal(t, weights, string(content))
}

func TestABadDownloadLeavesNothing(t *testing.T) {
	for content, message := range map[string]string{"the": "should have 11 bytes", "THE WEIGHTS": "its SHA-256 is",
		"": "404"} {
		b, _, _ := setUp(t, content)
		if content == "" {
			b.Encoders[0].Pretrained.Revision = "gone"
		}
		err := fetch.Fetcher{Progress: io.Discard}.Pretrained(t.Context(), b)
		assert.ErrorContains(t, err, message)
		assert.ErrorContains(t, err, "match2 fetch --from")
		left, _ := os.ReadDir(bundle.Home("").PretrainedFolder(b.Encoders[0].Pretrained))
		assert.Empty(t, left)
	}
}

func TestAFolderStandsInForTheHub(t *testing.T) {
	b, path, requests := setUp(t, weights)
	fetcher := fetch.Fetcher{Progress: io.Discard, From: t.TempDir()}
	require.NoError(t, os.WriteFile(filepath.Join(fetcher.From, bundle.Weights), []byte("THE WEIGHTS"), 0o600))
	assert.ErrorContains(t, fetcher.Pretrained(t.Context(), b), "no file under")

	require.NoError(t, os.WriteFile(filepath.Join(fetcher.From, "any name"), []byte(weights), 0o600))
	require.NoError(t, fetcher.Pretrained(t.Context(), b))
	assert.FileExists(t, path)
	assert.Zero(t, requests.Load())
}

func TestAFileIsFoundInsideAWheel(t *testing.T) {
	b, path, _ := setUp(t, weights)
	var wheel bytes.Buffer
	files := zip.NewWriter(&wheel)
	for i, content := range []string{"THE WEIGHTS", weights} {
		file, err := files.Create(fmt.Sprint("package/", i))
		require.NoError(t, err)
		_, _ = io.WriteString(file, content)
	}
	require.NoError(t, files.Close())
	fetcher := fetch.Fetcher{Progress: io.Discard, From: t.TempDir()}
	require.NoError(t, os.WriteFile(filepath.Join(fetcher.From, "cut.whl"), wheel.Bytes()[:40], 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(fetcher.From, "whole.whl"), wheel.Bytes(), 0o600))
	require.NoError(t, fetcher.Pretrained(t.Context(), b))
	content, _ := os.ReadFile(path)
	assert.Equal(t, weights, string(content))
}

func TestAModelOnRequestWaitsUntilItIsNamed(t *testing.T) {
	home := bundle.Home(t.TempDir())
	for _, name := range home.Names() {
		b, err := home.Open(name)
		require.NoError(t, err)
		assert.Equal(t, !b.OnRequest, slices.Contains(home.Wanted(), name), name)
		if b.OnRequest {
			assert.ErrorContains(t, b.CheckRequested(), "`match2 fetch "+name+"`")
			assert.Contains(t, bundle.FetchHint(name), "`match2 fetch "+name+"`")
		}
	}
	assert.NotContains(t, home.Wanted(), bundle.Multilingual)
}

func TestMissingPipIsNamedBeforeTheWeightsAreFetched(t *testing.T) {
	setUp(t, weights)
	t.Setenv("PATH", "")
	var progress bytes.Buffer
	err := fetch.Fetcher{Home: bundle.Home(t.TempDir()), Progress: &progress}.Needed(t.Context(), true, nil)
	assert.ErrorContains(t, err, "apt install python3-pip")
	assert.Equal(t, 1, strings.Count(progress.String(), "Fetching"))
}

func TestAHomeThatCannotBeWrittenIsNotBlamedOnTheDownload(t *testing.T) {
	b, path, _ := setUp(t, weights)
	path = filepath.Base(path)
	require.NoError(t, os.WriteFile(path, nil, 0o600))
	assert.ErrorContains(t, fetch.Fetcher{Home: bundle.Home(filepath.Join(path, "under a file")),
		Progress: io.Discard}.Pretrained(t.Context(), b), "set MATCH2_HOME")
}
