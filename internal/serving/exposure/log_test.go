package exposure

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestATornLineLosesNoOtherRecord(t *testing.T) {
	const torn = `{"format":1,"que`
	path := filepath.Join(t.TempDir(), "exposures.jsonl")
	require.NoError(t, os.WriteFile(path, []byte(torn), 0o600))
	log, err := OpenLog(path)
	require.NoError(t, err)
	require.NoError(t, log.Write(Record{QueryID: "after a crash"}))

	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	require.NoError(t, err)
	_, err = file.WriteString(torn)
	require.NoError(t, err)
	require.NoError(t, file.Close())
	require.NoError(t, log.Write(Record{QueryID: "after a full disk"}))
	require.NoError(t, log.Write(Record{QueryID: "later"}))

	content, err := os.ReadFile(path)
	require.NoError(t, err)
	var lines []string
	for line := range strings.Lines(string(content)) {
		record := Record{QueryID: strings.TrimSpace(line)}
		_ = json.Unmarshal([]byte(line), &record) // A torn line stays as it is.
		lines = append(lines, record.QueryID)
	}
	assert.Equal(t, []string{torn, "after a crash", torn, "after a full disk", "later"}, lines)
}
