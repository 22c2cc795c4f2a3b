package dist

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func contentsSaying(t *testing.T, text string) Contents {
	source := filepath.Join(t.TempDir(), "source")
	require.NoError(t, os.WriteFile(source, []byte(text), 0o400))
	return Contents{"match2": source, "weaviate": source, noticesPage: source, "docs/" + text: source}
}

func namesIn(t *testing.T, folder string) (names []string) {
	entries, err := os.ReadDir(folder)
	require.NoError(t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func assertInstalled(t *testing.T, p Prefix, text string) {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(p.Bin(), "weaviate"))
	require.NoError(t, err)
	assert.Equal(t, text, string(content))
	assert.Equal(t, []string{text}, namesIn(t, filepath.Join(p.Folder(), "docs")))
	assert.Equal(t, []string{"match2"}, namesIn(t, filepath.Dir(p.Folder())))
}

func TestOnlyAWholeInstallationReplacesTheLast(t *testing.T) {
	p := Prefix(t.TempDir())
	require.NoError(t, os.Symlink(t.TempDir(), p.Bin()), "bin is often a link into a folder of dotfiles")
	require.NoError(t, p.Install(t.Context(), contentsSaying(t, "first")))

	broken := contentsSaying(t, "second")
	broken["LICENSE"] = "nowhere"
	require.ErrorIs(t, p.Install(t.Context(), broken), os.ErrNotExist)
	interrupted, cancel := context.WithCancel(t.Context())
	cancel()
	require.ErrorIs(t, p.Install(interrupted, contentsSaying(t, "second")), context.Canceled)
	assertInstalled(t, p, "first")

	require.NoError(t, p.Install(t.Context(), contentsSaying(t, "second")))
	assertInstalled(t, p, "second")
}

func TestWhatIsAnothersIsNeitherReplacedNorRemoved(t *testing.T) {
	for _, files := range [][]string{{"bin/weaviate"}, {"lib/match2/models/mine"}, {"lib/match2/go.mod", "lib/match2/" + noticesPage}} {
		p := Prefix(t.TempDir())
		for _, file := range files {
			path := filepath.Join(string(p), file)
			require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
			require.NoError(t, os.WriteFile(path, nil, 0o600))
		}
		require.ErrorContains(t, p.Install(t.Context(), contentsSaying(t, "ours")), "choose another PREFIX")
		removed, err := p.Uninstall()
		require.NoError(t, err)
		assert.Empty(t, removed)
		assert.FileExists(t, filepath.Join(string(p), files[0]))
	}
}

func TestAPrefixIsExpandedAndChecked(t *testing.T) {
	t.Setenv("HOME", "/home/me")
	p, err := prefixOf("/staging", "~/tools")
	require.NoError(t, err)
	assert.EqualValues(t, "/staging/home/me/tools", p)
	_, err = prefixOf("", "")
	require.ErrorContains(t, err, "PREFIX is empty")
	assert.ErrorContains(t, Prefix(contentsSaying(t, "a file")["match2"]).Check(), "not a directory; choose another PREFIX")
}

func TestAFailedArchiveLeavesNothing(t *testing.T) {
	folder, contents := t.TempDir(), contentsSaying(t, "text")
	contents["missing"] = "nowhere"
	_, err := contents.Archive(t.Context(), folder, "")
	require.ErrorIs(t, err, os.ErrNotExist)
	assert.Empty(t, namesIn(t, folder))
}
