package install_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/integration/rig"
	"match2/tools/testenv"
)

func TestMakeNamesTheFixBeforeItBuilds(t *testing.T) {
	t.Parallel()
	c, prefix := newClone(t), filepath.Join(t.TempDir(), "prefix")
	for fix, test := range map[string]struct{ variable, target string }{
		"apt install build-essential": {"CC=false", "build"},
		// An archive may go to others, so it needs the library's notices.
		"LICENSE of ONNX Runtime's wheel": {"MATCH2_FETCH_FROM=" + fetched(t, "runtime"), "dist"},
	} {
		outcome := c.make(t, []string{"PREFIX=" + prefix, test.variable}, test.target)
		assert.NotZero(t, outcome.Code)
		assert.Contains(t, outcome.Stderr, fix)
		assert.NoDirExists(t, filepath.Join(c.folder, "bin"))
	}
}

// runPrefixScript does a step of make install or make uninstall.
func runPrefixScript(t *testing.T, prefix string, args ...string) rig.Outcome {
	command := exec.CommandContext(t.Context(), "scripts/prefix.sh", args...)
	command.Dir, command.Env = testenv.Path(t, "."), append(os.Environ(), "PREFIX="+prefix, "DESTDIR=")
	return rig.Run(t, command)
}

func folderWith(t *testing.T, content string, names ...string) string {
	folder := t.TempDir()
	for _, name := range names {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(folder, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600))
	}
	return folder
}

func TestFilesFromElsewhereAreNeitherReplacedNorRemoved(t *testing.T) {
	release := folderWith(t, "ours", "match2", "weaviate", "THIRD_PARTY_NOTICES.md")
	for _, theirs := range [][]string{{"bin/weaviate"}, {"lib/match2/THIRD_PARTY_NOTICES.md", "lib/match2/go.mod"}} {
		prefix := folderWith(t, "theirs", theirs...)
		assert.NotZero(t, runPrefixScript(t, prefix, "install", release).Code)
		runPrefixScript(t, prefix, "uninstall").OK(t)
		assert.Equal(t, theirs, filesUnder(prefix))
	}
}

func TestOnlyAWholeInstallationReplacesTheLast(t *testing.T) {
	prefix, names := t.TempDir(), []string{"match2", "weaviate", "THIRD_PARTY_NOTICES.md"}
	require.NoError(t, os.Symlink(t.TempDir(), filepath.Join(prefix, "bin")))
	program := filepath.Join(prefix, "bin", "match2")
	runPrefixScript(t, prefix, "install", folderWith(t, "first", append(names, "obsolete")...)).OK(t)
	assert.NotZero(t, runPrefixScript(t, prefix, "install", filepath.Join(t.TempDir(), "absent")).Code)
	assert.Equal(t, "first", read(t, program))

	runPrefixScript(t, prefix, "install", folderWith(t, "second", names...)).OK(t)
	assert.Equal(t, "second", read(t, program))
	assert.Len(t, filesUnder(filepath.Join(prefix, "lib")), len(names))
}
