package rerank_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/integration/rig"
	"match2/tools/testenv"
)

func TestCoheresAndLangChainsClientsGetTheServicesScores(t *testing.T) {
	awkward := entry{title: `Why does "nohup job &" say: no such file? #2`, answer: "It's the café's PATH.\n\n" + strings.Repeat("Give the whole path. ", 8)}
	var objects []JSON
	alone, answered := map[string]float64{}, map[string]float64{}
	for id, e := range []entry{entries["nohup"], entries["shoes"], awkward} {
		objects = append(objects, JSON{"id": id, "question": e.title, "answer": e.answer})
		alone[e.title] = scoreOf(t, "match2", query, e.title, "")
		answered[e.title] = scoreOf(t, "match2", query, e.title, e.answer)
	}
	written, err := json.Marshal(objects)
	require.NoError(t, err)
	script := exec.CommandContext(t.Context(), testenv.Built(t, ".venv/bin/python"), "testdata/rerank_clients.py",
		rig.SharedService(t).URL(), query, string(written))
	script.Env = append(os.Environ(), "LANGSMITH_TRACING=false")
	got := rig.Decode[struct{ Questions, Answers map[string]map[string]float64 }](t, rig.Run(t, script).OK(t).Stdout)

	require.Len(t, got.Questions, 3)
	for client, scores := range got.Questions {
		assert.InDeltaMapValues(t, alone, scores, tolerance, client)
	}
	require.Len(t, got.Answers, 2)
	for client, scores := range got.Answers {
		assert.InDeltaMapValues(t, answered, scores, tolerance, client)
	}
}
