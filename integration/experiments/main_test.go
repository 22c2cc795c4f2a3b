// Package experiments tests match2 compare, explain and report with the real programs.
package experiments

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"match2/integration/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func write(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}

// smallArchive and the other texts of these tests are model-written.
const smallArchive = `id,question,answer
nohup,How do I keep a job running after logout?,Start it with nohup so that closing the terminal does not end it.
kill,How do I stop a running job?,Send it a signal with kill.
disk,Why is my disk full?,Use du to find the largest folders.
`

func importSmallArchive(t *testing.T, node *rig.Node, collection string) {
	t.Helper()
	rig.Match2(t, "import", write(t, "archive.csv", smallArchive), "--url", node.Address, "--collection",
		collection).OK(t)
}
