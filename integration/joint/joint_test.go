// Package joint_test trains joint Match² on a MiniLM for a few steps, and serves it through a real Weaviate.
package joint_test

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	pb "github.com/weaviate/weaviate/grpc/generated/protocol/v1"

	"match2/integration/rig"
	"match2/internal/config"
	"match2/tools/testenv"
)

func TestMain(m *testing.M) { rig.Main(m) }

const model = "match2-joint"

// Model-written: a new question, its archived duplicate, and that one's answer.
var topics = [][3]string{
	{"job dies at logout", "Keep a job running", "Start it with nohup."},
	{"bread stays flat", "Why won't dough rise?", "Use fresh yeast."},
	{"puncture on my bike", "Fix a flat tyre", "Patch the tube."},
	{"lost my login", "Reset a password", "Ask for a link."},
}

// trainedHome returns a MATCH2_HOME that has the fetched files and a model trained on the topics.
func trainedHome(t *testing.T) string {
	env, err := config.Load()
	require.NoError(t, err)
	home := t.TempDir()
	for _, name := range []string{"runtime", "pretrained"} {
		require.NoError(t, os.Symlink(filepath.Join(env.Home, name), filepath.Join(home, name)))
	}
	var triples strings.Builder
	triples.WriteString("question,archived_question,answer,label,split\n")
	for _, split := range []string{"train", "dev"} {
		for _, asked := range topics {
			for _, archived := range topics {
				fmt.Fprintf(&triples, "%s,%s,%s,%t,%s\n", asked[0], archived[1], archived[2], asked == archived, split)
			}
		}
	}
	file := filepath.Join(home, "triples.csv")
	require.NoError(t, os.WriteFile(file, []byte(triples.String()), 0o644))
	// So many steps put each duplicate far ahead, where another processor's rounding cannot change the order.
	trainer := exec.CommandContext(t.Context(), testenv.Built(t, ".venv/bin/match2-train"),
		"joint", file, "--steps", "30", "--batch", "8", "--new-learning-rate", "0.02", "--work", t.TempDir())
	trainer.Env = append(os.Environ(), "MATCH2_HOME="+home, "OMP_NUM_THREADS=1")
	rig.Run(t, trainer).OK(t)
	return home
}

func TestABrieflyTrainedBundleRanksInWeaviate(t *testing.T) {
	node := rig.StartNode(t, rig.WeaviateBinary, "ENABLE_MODULES=reranker-match2", "PROMETHEUS_MONITORING_ENABLED=true",
		"MATCH2_HOME="+trainedHome(t))
	node.Do(t, http.MethodPost, "/v1/schema", rig.JSON{
		"class": "Question", "properties": []rig.JSON{rig.Property("title", "text"), rig.Property("answer", "text")},
		"moduleConfig": rig.JSON{
			"reranker-match2": rig.JSON{"questionProperties": []string{"title"}, "answer": "answer", "model": model},
		},
	})
	questions := map[string]rig.JSON{"unanswered": {"title": "Who wrote Hamlet?"}}
	for _, topic := range topics {
		questions[topic[1]] = rig.JSON{"title": topic[1], "answer": topic[2]}
	}
	node.Put(t, "Question", "", questions)
	assert.Contains(t, rig.Match2(t, "warm", "--url", node.Address).OK(t).Stdout, "5 of 5 candidates encoded")

	for _, topic := range topics {
		hits := node.Get(t, fmt.Sprintf(`{ Get { Question { _additional {
			id rerank(property: "title", query: %q) { score model answerUsed } } } } }`, topic[0]))
		require.Len(t, hits, len(questions))
		assert.Equal(t, rig.ID(topic[1]), hits[0].ID, "%s: %v", topic[0], hits.Scores())
		for _, hit := range hits {
			assert.Equal(t, model, hit.Model)
			assert.Equal(t, hit.ID != rig.ID("unanswered"), hit.AnswerUsed)
		}
		overGRPC := node.Search(t,
			&pb.SearchRequest{Collection: "Question", Rerank: &pb.Rerank{Property: "title", Query: &topic[0]}})
		assert.InDeltaMapValues(t, hits.Scores(), overGRPC.Scores(), 1e-9)
	}
	queries := 2 * len(topics)
	assert.EqualValues(t, queries*len(topics), rig.Metric(t, node.MetricsURL(), "match2_texts_total", `source="cache"`),
		"every archived pattern")
}
