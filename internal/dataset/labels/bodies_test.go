package labels

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestBodiesFollowTheirTitlesOnlyWhenAskedFor(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pairs.csv")
	require.NoError(t, os.WriteFile(path, []byte("subject,description,archived_question,archived_body,label\n"+
		"Help,It leaks,Leak,Water comes out,1\n,It is loud,Noise,,0\n"), 0o600))
	texts := func(bodies bool) (texts []string) {
		set, err := Read(t.Context(), path, Options{Bodies: bodies})
		require.NoError(t, err)
		for _, query := range set.Queries {
			texts = append(texts, query.Text, query.Candidates[0].Question)
		}
		return texts
	}
	assert.Equal(t, []string{"Help", "Leak"}, texts(false))
	assert.Equal(t, []string{"Help\nIt leaks", "Leak\nWater comes out", "It is loud", "Noise"}, texts(true))
}
