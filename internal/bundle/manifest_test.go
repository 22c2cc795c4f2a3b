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
	good, err := fs.ReadFile(models.FS, "match2-v1/"+manifestFile)
	require.NoError(t, err)
	for _, c := range [][3]string{
		{`"format": `, `"threshold": {}, "format": 9`, "upgrade match2"},
		{`"format"`, `"other"`, `"format" must be from 1 to 4`},
		{`"split"`, `"other"`, `"kind" is "other"`},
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

func TestAWrongEncoderNamesItsFault(t *testing.T) {
	good, err := fs.ReadFile(models.FS, "match2/"+manifestFile)
	require.NoError(t, err)
	for _, c := range [][3]string{
		{`"encoders"`, `"other"`, `"encoders" must list`},
		{`"tokens": 128`, `"tokens": 0`, `each length in "tokens"`},
		{`"width": 384`, `"width": 0`, `"features" must list`},
		{`"graph": "bridge.onnx"`, `"graph": "../bridge.onnx"`, "does not list ../bridge.onnx"},
		{`"graph": "question.onnx",`, `"graph": "question.onnx", "ignore": ["("],`, "missing closing )"},
		{`"source": "letters"`, `"source": "sounds"`, `a known "source"`},
		{`"segments": 24`, `"segments": 0`, `take "segments"`},
	} {
		_, err := parseManifest([]byte(strings.Replace(string(good), c[0], c[1], 1)))
		assert.ErrorContains(t, err, c[2])
	}
}
