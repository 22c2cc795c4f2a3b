package rig

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"match2/internal/config"
)

// EmptyHome returns a MATCH2_HOME with no installed models, which shares the runtime and weights that were fetched.
func EmptyHome(t testing.TB) string {
	t.Helper()
	env, err := config.Load()
	require.NoError(t, err)
	home := t.TempDir()
	for _, name := range []string{"runtime", "pretrained"} {
		require.NoError(t, os.Symlink(filepath.Join(env.Home, name), filepath.Join(home, name)))
	}
	return home
}
