package bundle

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func jointManifest(keys string) []byte {
	return fmt.Appendf(nil, `{"kind": "joint", "joint": {"pair": "question", "bridge": "patterns"}, %s, "files": {
		"encoder.onnx": {}, "bridge.onnx": {}, "match.onnx": {}, "model.safetensors": {}, "tokenizer.json": {}}}`, keys)
}

func TestAJointModelReadsAlikeInFormats2And3(t *testing.T) {
	stored, err := parseManifest(jointManifest(
		`"format": 2, "precision": "int8", "tokens": {"question": 24, "answer": 96}`))
	require.NoError(t, err)

	const entry = `{"graph": "%s", "precision": "int8", "questions": {"tokens": 24}, "answers": {"tokens": 96}}`
	pair, bridge := fmt.Sprintf(entry, "encoder.onnx"), fmt.Sprintf(entry, "bridge.onnx")
	current, err := parseManifest(jointManifest(`"format": 3, "encoders": [` + pair + "," + bridge + "]"))
	require.NoError(t, err)
	assert.Equal(t, current.Encoders, stored.Encoders)

	for _, encoders := range []string{pair, pair + "," + strings.Replace(bridge, "answers", "other", 1)} {
		_, err = parseManifest(jointManifest(`"format": 3, "encoders": [` + encoders + "]"))
		assert.ErrorContains(t, err, "one entry for each pass")
	}
}

func TestACrossEncoderOfFormat2IsRead(t *testing.T) {
	stored, err := parseManifest([]byte(`{"format": 2, "kind": "cross-encoder", "tokens": {"pair": 160},
		"files": {"encoder.onnx": {}, "model.safetensors": {}, "tokenizer.json": {}}}`))
	require.NoError(t, err)
	require.Len(t, stored.Encoders, 1)
	assert.Equal(t, "encoder.onnx", stored.Encoders[0].Graph)
	assert.Equal(t, 160, stored.Encoders[0].Questions.Tokens)
}
