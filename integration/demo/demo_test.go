package demo_test

import (
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/integration/rig"
	"match2/internal/testenv"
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
	for message, args := range map[string][]string{
		"cannot use port " + port: {"--port", port},
		"nowhere":                 {"--data", "nowhere"},
		"run `make build`":        {"--weaviate", filepath.Join(t.TempDir(), "weaviate")},
	} {
		outcome := rig.Match2(t, append([]string{"demo"}, args...)...)
		assert.Equal(t, 1, outcome.Code, message)
		assert.Contains(t, outcome.Stderr, message)
	}
}

func TestTheReadmesQueryGivesItsResult(t *testing.T) {
	readme, err := os.ReadFile(testenv.Path(t, "README.md"))
	require.NoError(t, err)
	blocks := regexp.MustCompile("(?s)```graphql\n(.*?)```.*?```json\n(.*?)```").FindSubmatch(readme)
	require.NotNil(t, blocks)

	node := rig.SharedNode(t)
	rig.Match2(t, "import", "--url", node.URL(), testenv.Path(t, "internal/demo/sample")).OK(t)
	reply := node.Do(t, http.MethodPost, "/v1/graphql", rig.JSON{"query": string(blocks[1])})
	type result struct {
		Title      string
		Additional struct{ Rerank []struct{ Score float64 } } `json:"_additional"`
	}
	found := rig.Decode[struct {
		Data struct{ Get struct{ Question []result } }
	}](t, reply).Data.Get.Question
	shown := rig.Decode[[]result](t, string(blocks[2]))
	require.Len(t, found, len(shown), reply)
	for i := range shown {
		assert.Equal(t, shown[i].Title, found[i].Title)
		assert.InDelta(t, shown[i].Additional.Rerank[0].Score, found[i].Additional.Rerank[0].Score, 0.006)
	}
}
