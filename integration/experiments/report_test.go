package experiments

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/integration/rig"
	"match2/internal/eval/online"
	"match2/internal/eval/stats"
	"match2/schema"
)

// The node scores on a service, which the test ends to make it fall back.
func TestReportOnTheLogOfARealNode(t *testing.T) {
	log, service := filepath.Join(t.TempDir(), "exposure.jsonl"), rig.StartService(t)
	node := rig.StartNode(t, rig.WeaviateBinary, "ENABLE_MODULES=reranker-match2", "MATCH2_EXPOSURE_LOG="+log,
		"MATCH2_URL="+service.URL())
	importSmallArchive(t, node, "Question")
	configure := func(name string, value any) {
		status, reply := node.Configure(t, "Question", schema.ModuleName, rig.JSON{
			"questionProperties": []string{"title"}, "answer": "bestAnswer.body", "onFailure": schema.KeepSearchOrder,
			name: value,
		})
		require.Equal(t, http.StatusOK, status, reply)
	}
	ask := func(user string) rig.Hits {
		hits := node.With("X-Match2-Key", user).Get(t, `{ Get { Question(bm25: {query: "running job"}) {
			_additional { id rerank(query: "my script dies at logout") { score arm queryId } } } } }`)
		require.Len(t, hits, 2)
		return hits
	}

	configure("shadowModel", "cross-encoder")
	clicks := "query_id,result_id\n" + ask("early")[0].QueryID + ",nohup\n"
	require.Eventually(t, func() bool { return strings.Contains(read(t, log), `"shadow":true`) }, time.Minute,
		20*time.Millisecond)

	configure("experiment", rig.JSON{
		"name": "trial", "arms": []rig.JSON{
			{"name": "control", "model": "match2"}, {"name": "liked", "model": "match2"},
		},
	})
	queries, fallbacks := map[string]int{}, map[string]int{}
	for user := range 30 {
		if user == 28 {
			service.Kill()
		}
		hits := ask(fmt.Sprint("user ", user))
		if queries[hits[0].Arm]++; hits[0].Score == -1 {
			fallbacks[hits[0].Arm]++
		}
		if hits[0].Arm == "liked" {
			clicks += hits[0].QueryID + "," + hits[1].ID + "\n"
		}
	}
	require.Equal(t, 2, fallbacks["control"]+fallbacks["liked"])

	out := filepath.Join(t.TempDir(), "report.json")
	text := rig.Match2(t, "report", log, "--outcomes", write(t, "clicks.csv", clicks), "--json", out).OK(t).Stdout
	assert.Contains(t, text, "liked is better than control")
	report := rig.Decode[online.Report](t, read(t, out))
	require.Len(t, report.Groups, 2)
	assert.Equal(t, 1.0, report.Groups[0].Arms[0].Rates["chosen"].Value, "a click given by its id in the archive")
	trial := report.Groups[1]
	assert.Equal(t, "ok", trial.Shares.Result)
	assert.Equal(t, stats.Better, trial.Comparisons[0].Verdict)
	for _, arm := range trial.Arms {
		assert.Equal(t, []int{queries[arm.Name], queries[arm.Name], fallbacks[arm.Name]},
			[]int{arm.Queries, arm.Keys, arm.Fallbacks})
		assert.Equal(t, map[string]float64{"control": 0, "liked": 0.5}[arm.Name], arm.Rates["mrr"].Value)
	}
	require.Len(t, report.Shadows, 1)
	assert.Equal(t, []any{"cross-encoder", "match2", 1}, []any{
		report.Shadows[0].Model, report.Shadows[0].ShownModel, report.Shadows[0].Chosen,
	})
}
