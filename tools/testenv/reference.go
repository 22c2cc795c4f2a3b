package testenv

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"
)

// Reference returns what Hugging Face or PyTorch makes of the input. See train/match2_train/reference.py.
func Reference[T any](t testing.TB, input any, args ...string) (output T) {
	t.Helper()
	given, err := json.Marshal(input)
	require.NoError(t, err)
	python := exec.CommandContext(t.Context(), Built(t, ".venv/bin/python"),
		append([]string{"-m", "match2_train.reference"}, args...)...)
	// On a busy machine, several threads spend most of their time waiting for each other.
	python.Env = append(os.Environ(), "OMP_NUM_THREADS=1")
	var messages bytes.Buffer
	python.Stdin, python.Stderr = bytes.NewReader(given), &messages
	printed, err := python.Output()
	require.NoError(t, err, messages.String())
	require.NoError(t, json.Unmarshal(printed, &output))
	return output
}

// Rows reads a gzipped JSON Lines file of the question sets.
func Rows[T any](t testing.TB, path string) (rows []T) {
	t.Helper()
	file, err := os.Open(path)
	require.NoError(t, err)
	defer file.Close()
	content, err := gzip.NewReader(file)
	require.NoError(t, err)
	for decoder := json.NewDecoder(content); decoder.More(); {
		var row T
		require.NoError(t, decoder.Decode(&row))
		rows = append(rows, row)
	}
	return rows
}
