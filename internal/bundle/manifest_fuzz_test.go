package bundle

import (
	"encoding/json"
	"io/fs"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"match2/models"
)

func FuzzManifest(f *testing.F) {
	names, err := fs.Glob(models.FS, "*/"+manifestFile)
	require.NoError(f, err)
	require.NotEmpty(f, names)
	for _, name := range names {
		text, err := fs.ReadFile(models.FS, name)
		require.NoError(f, err)
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		manifest, err := parseManifest(text)
		if err != nil {
			return
		}
		require.True(t, json.Valid(text))
		for name := range manifest.Files {
			require.True(t, filepath.IsLocal(name), "%q leads out of the bundle", name)
		}
	})
}
