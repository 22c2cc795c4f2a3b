package demo_test

import (
	"net"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/integration/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// The tests of installing run the demo on its sample.
func TestTheDemoShowsSearchesLeavesAReportAndStops(t *testing.T) {
	temporary, folder := t.TempDir(), t.TempDir()
	archive, report := filepath.Join(folder, "archive.csv"), filepath.Join(folder, "report.html")
	require.NoError(t, os.WriteFile(archive, []byte("id,question,answer,duplicate_of\n"+
		"1,How do I reset my password?,Choose Forgot password.,\n"+
		"2,Where is my invoice?,It is under Billing.,\n"+
		"3,Where can I download my invoice?,,1\n"), 0o600))
	t.Setenv("TMPDIR", temporary)
	printed := rig.Match2(t, "demo", "--data", archive, "--report", report).OK(t).Stdout
	// The link is wrong, so only the question's own text, as a wording of question 1, could lead there.
	assert.Contains(t, printed, "search  ✗ Where is my invoice?\n  Match²  ✗ Where is my invoice?")
	assert.Contains(t, printed, "answer    It is under Billing.")
	assert.Contains(t, printed, "search 0, Match² 0")
	assert.Regexp(t, `Match² \d+ ms once cached \(\d+ ms if not\), cross-encoder \d+ ms`, printed)
	assert.FileExists(t, report)

	left, err := os.ReadDir(temporary)
	require.NoError(t, err)
	assert.Empty(t, left)
	_, err = net.Dial("tcp", regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(printed))
	assert.ErrorContains(t, err, "refused")
}

func TestTheDemoNamesWhatIsInItsWay(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	t.Setenv("MATCH2_HOME", t.TempDir())
	t.Setenv("MATCH2_FETCH_FROM", t.TempDir()) // Each is named before the weights are missed.
	for message, args := range map[string][]string{
		"cannot use port " + port: {"--port", port},
		"none with --report=":     {"--report", "absent/report.html"},
		"99999 is not a port":     {"--port", "99999"},
		"nowhere":                 {"--data", "nowhere"},
		"run `make build`":        {"--weaviate", filepath.Join(t.TempDir(), "weaviate")},
	} {
		outcome := rig.Match2(t, append([]string{"demo"}, args...)...)
		assert.Equal(t, 1, outcome.Code, message)
		assert.Contains(t, outcome.Stderr, message)
	}
}
