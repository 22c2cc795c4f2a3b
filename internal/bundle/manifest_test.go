package bundle

import (
	"io/fs"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/models"
)

func TestAWrongManifestNamesItsFault(t *testing.T) {
	good, err := fs.ReadFile(models.FS, "match2/"+manifestFile)
	require.NoError(t, err)
	for _, c := range [][3]string{
		{`"format": 1`, `"format": 2, "threshold": {}`, "upgrade match2"},
		{`"format": 1,`, "", `"format" must be 1`},
		{`"split"`, `"joint"`, `"kind" is "joint"`},
		{`"question": 64`, `"question": 0`, `each length in "tokens"`},
		{`"match.onnx"`, `"other.onnx"`, "does not list match.onnx"},
		{`"match.onnx"`, `"../match.onnx"`, "not a plain file name"},
		{`"repository": "`, `"repository": "../`, "must name a repository"},
		{"{", "", "invalid character"},
	} {
		_, err := parseManifest([]byte(strings.Replace(string(good), c[0], c[1], 1)))
		assert.ErrorContains(t, err, c[2])
	}
}
