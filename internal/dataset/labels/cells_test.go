package labels

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/internal/dataset/archive"
)

func TestIDsAreReadAsTheImportReadsThem(t *testing.T) {
	path := file(t, t.TempDir(), "export.csv", strings.Join([]string{
		`id,question,duplicates`,
		`"=""007""",Why?,"=""008"""`,
		`"=""008""",How?,"=""007""; =""009"""`,
		`12.0,When?,007 008`,
		`13,Who?,"['o'clock', NULL, 12.0]"`,
	}, "\n"))
	expected := grades{
		"007": {"008": 1}, "008": {"007": 1, "009": 1}, "12": {"007": 1, "008": 1}, "13": {"o'clock": 1, "12": 1},
	}
	assert.Equal(t, expected, gradesOf(read(t, path, Options{})))

	imported := grades{}
	for question, err := range archive.Read(t.Context(), path, nil, archive.Options{}) {
		require.NoError(t, err)
		imported[question.ID] = map[string]int{}
		for _, id := range question.Duplicates {
			imported[question.ID][id] = 1
		}
	}
	assert.Equal(t, expected, imported)
}
