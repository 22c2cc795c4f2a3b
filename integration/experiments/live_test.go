package experiments

import (
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/integration/rig"
	"match2/internal/serving/exposure"
	"match2/schema"
	"match2/tools/testenv"
)

func TestALiveExperimentAgainstTheSearchsOrder(t *testing.T) {
	log := filepath.Join(t.TempDir(), "exposure.jsonl")
	node := rig.StartNode(t, rig.WeaviateBinary, "ENABLE_MODULES=reranker-match2", "MATCH2_EXPOSURE_LOG="+log,
		"MATCH2_URL="+rig.SharedService(t).URL())
	importSmallArchive(t, node, "Question")
	commands := [][]string{
		{"search", "keep a job running", "--json"},
		{"dedupe", "--min-score", "0", "--format", "csv"},
	}
	outputs := func() (printed []string) {
		for _, args := range commands {
			printed = append(printed, rig.Match2(t, append(args, "--url", node.Address)...).OK(t).Stdout)
		}
		return printed
	}
	before := outputs()
	status, reply := node.Configure(t, "Question", schema.ModuleName, rig.JSON{
		"questionProperties": []string{"title"}, "answer": "bestAnswer.body", "shadowModel": "cosine",
		"experiment": rig.JSON{"name": "trial", "arms": []rig.JSON{
			{"name": "unranked", "searchOrder": true}, {"name": "strict", "model": "cosine", "minScore": 0.9},
		}},
	})
	require.Equal(t, http.StatusOK, status, reply)

	t.Run("commands take no part", func(t *testing.T) {
		assert.Equal(t, before, outputs())
		rig.Match2(t, "warm", "--url", node.Address).OK(t)
		assert.Empty(t, read(t, log))
	})

	t.Run("one Python client gives each query its key", func(t *testing.T) {
		var users []string
		for i := range 24 {
			users = append(users, fmt.Sprintf("zoë+%d&co@example.org", i))
		}
		args := append([]string{"testdata/shared_client.py", strconv.Itoa(node.Ports.HTTP),
			strconv.Itoa(node.Ports.GRPC)}, users...)
		printed := rig.Run(t, exec.CommandContext(t.Context(), testenv.Built(t, ".venv/bin/python"),
			args...)).OK(t).Stdout
		scores := rig.Decode[map[string][]float64](t, printed)
		logged := map[string]exposure.Record{}
		for line := range strings.Lines(read(t, log)) {
			record := rig.Decode[exposure.Record](t, line)
			logged[record.QueryID] = record
		}

		clicks := "query_id,result_id\n"
		for _, user := range users {
			id := "query of " + user
			record := logged[id]
			assert.Equal(t, exposure.Unit("trial", user), record.Unit)
			hits := node.Get(t, fmt.Sprintf(`{ Get { Question(bm25: {query: "running job"}) {
				_additional { rerank(experimentKey: %q, minScore: 0) { arm } } } } }`, user))
			assert.Equal(t, record.Arm, hits[0].Arm, "GraphQL gives the key the same arm")
			if record.Arm == "unranked" {
				assert.Equal(t, []float64{-1, -1}, scores[id])
			} else {
				assert.Len(t, scores[id], 1, "the arm's minScore drops the other")
				clicks += id + ",nohup\n"
			}
		}
		text := rig.Match2(t, "report", log, "--outcomes", write(t, "clicks.csv", clicks)).OK(t).Stdout
		assert.Contains(t, text, "strict is better than unranked")
	})
}
