package demo_test

import (
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/integration/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestTheDemoShowsSearchesLeavesAReportAndStops(t *testing.T) {
	temporary, report := t.TempDir(), filepath.Join(t.TempDir(), "report.html")
	t.Setenv("TMPDIR", temporary)
	printed := rig.Match2(t, "demo", "--report", report).OK(t).Stdout
	for _, part := range []string{"{ Get { Question(hybrid:", "Hybrid search", "Reranked by Match²"} {
		assert.Equal(t, 3, strings.Count(printed, part), part)
	}
	assert.Contains(t, printed, "marked as its duplicate")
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
