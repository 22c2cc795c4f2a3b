package contract_test

import (
	"log/slog"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"match2/integration/rig"
	"match2/internal/serving"
	"match2/onnx"
	"match2/reranker"
	"match2/reranker/remote"
	"match2/tools/testenv"
)

// openScorers returns an engine with the built-in models and a bundle of each other kind, and a service's client.
func openScorers(t *testing.T) (local, overHTTP reranker.Scorer) {
	config, err := onnx.ConfigFromEnv()
	require.NoError(t, err)
	config.Device, config.Precision, config.Home = "cpu", "", homeWithFetchedFiles(t, config.Home)
	engine, err := onnx.Open(config)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, engine.Close()) })
	require.NoError(t, engine.AddBundle("format-1", testenv.Path(t, "onnx/testdata/format-1")))
	t.Run("making a joint bundle", func(t *testing.T) {
		testenv.Slow(t)
		installJointBundle(t, config.Home)
		require.NoError(t, engine.Load("dot"))
	})

	service := httptest.NewServer(serving.NewHandler(engine,
		serving.ServiceConfig{APIKey: "key", QueueSize: 8, Log: slog.New(slog.DiscardHandler)}))
	t.Cleanup(service.Close)
	client, err := remote.New([]string{service.URL}, "key")
	require.NoError(t, err)
	t.Cleanup(func() { client.Close() })
	return engine, client
}

// homeWithFetchedFiles has none of the user's own models, and may be added to.
func homeWithFetchedFiles(t *testing.T, fetched string) string {
	home := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(home, "pretrained"), 0o755))
	owners, err := filepath.Glob(filepath.Join(fetched, "pretrained", "*"))
	require.NoError(t, err)
	for _, folder := range append(owners, filepath.Join(fetched, "runtime")) {
		require.NoError(t, os.Symlink(folder, filepath.Join(home, strings.TrimPrefix(folder, fetched))))
	}
	return home
}

// installJointBundle has PyTorch export the paper's model on a tiny BERT, under the name of its similarity function.
func installJointBundle(t *testing.T, home string) {
	python := exec.CommandContext(t.Context(), testenv.Built(t, ".venv/bin/python"),
		testenv.Path(t, "train/tests/joint_fixtures.py"), home, "dot")
	python.Env, python.Stdin = append(os.Environ(), "OMP_NUM_THREADS=1"), strings.NewReader("[]")
	rig.Run(t, python).OK(t)
}
