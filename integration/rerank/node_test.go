package rerank_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/integration/rig"
	"match2/internal/demo/localnode"
	"match2/tools/testenv"
)

func TestANodeWithoutItsModelSaysWhatToDo(t *testing.T) {
	for variable, message := range map[string]string{
		"MATCH2_HOME=" + t.TempDir(): "is missing; run `match2 fetch`",
		"MATCH2_THREADS=many":        "it must be a whole number",
	} {
		node := localnode.Weaviate{
			Binary: testenv.Built(t, rig.WeaviateBinary), Folder: t.TempDir(),
			Env: []string{"ENABLE_MODULES=" + module, variable},
		}
		assert.ErrorContains(t, node.Start(t.Context()), message)
	}
}

func TestBesideOtherRerankers(t *testing.T) {
	node := rig.StartNode(t, rig.WeaviateBinary, "API_BASED_MODULES_DISABLED=false",
		"ENABLE_MODULES=reranker-match2,reranker-dummy")
	a := newArchive(t, node.Client, nil, withoutVectors).fill()
	assertScored(t, a.rerank("limit: 10", withQuery), "match2", query, allBut()...)

	t.Run("Theirs", func(t *testing.T) {
		theirs := newArchive(t, node.Client, nil, withoutVectors, func(questions, _ JSON) {
			questions["moduleConfig"] = JSON{"reranker-dummy": JSON{}}
		}).fill()
		hits := theirs.Get(t,
			theirs.selecting("limit: 10", `_additional { id rerank(property: "title", query: "job") { score } }`))
		assert.EqualValues(t, len(entries["kill"].title), hits.Scores()[rig.ID("kill")], "the dummy scores by length")
	})

	status, reply := node.Try(t, http.MethodPost, "/v1/schema",
		JSON{"class": "Both", "moduleConfig": JSON{module: JSON{}, "reranker-dummy": JSON{}}})
	assert.Equal(t, http.StatusUnprocessableEntity, status)
	assert.Contains(t, reply, "only one reranker")
}

func TestEveryPortKeepsToLoopback(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("reads the sockets from /proc")
	}
	descriptors, err := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", rig.SharedNode(t).PID()))
	require.NoError(t, err)
	own := map[string]bool{}
	for _, descriptor := range descriptors {
		target, _ := os.Readlink(descriptor)
		own[target] = true
	}
	bound := 0
	for _, protocol := range []string{"tcp", "tcp6", "udp", "udp6"} {
		table, _ := os.ReadFile("/proc/net/" + protocol)
		for line := range strings.Lines(string(table)) {
			if fields := strings.Fields(line); own["socket:["+fields[9]+"]"] {
				bound++
				assert.Regexp(t, "^(0000000000000000FFFF0000)?0100007F:", fields[1], protocol)
			}
		}
	}
	assert.GreaterOrEqual(t, bound, 7)
}
