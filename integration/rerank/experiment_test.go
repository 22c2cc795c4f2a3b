package rerank_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/integration/rig"
	"match2/internal/serving/exposure"
)

var experiment = JSON{"name": "trial", "arms": []JSON{
	{"name": "new", "model": "match2", "weight": 1}, {"name": "old", "model": "cross-encoder", "weight": 1},
	{"name": "off", "model": "match2", "weight": 0},
}}

func TestAKeyGetsOneArmOverBothProtocols(t *testing.T) {
	a := filledArchive(t, JSON{"experiment": experiment})
	served := map[string]float64{}
	for i := range 8 {
		user := a
		user.Client = a.With("X-Match2-Key", fmt.Sprint("user", i))
		hits := user.rerank(hybrid, "")
		assert.Equal(t, map[string]string{"new": "match2", "old": "cross-encoder"}[hits[0].Arm], hits[0].Model)
		assert.InDeltaMapValues(t, hits.Scores(), user.Search(t, user.grpcHybrid()).Scores(), tolerance)
		assert.Equal(t, hits[0].Arm, user.rerank(`bm25: {query: "desktop"}`, "")[0].Arm)
		if served[hits[0].Arm] += 3; served[hits[0].Arm] == 3 {
			assertScored(t, hits, hits[0].Model, query, allBut()...)
		}
	}
	require.Len(t, served, 2)
	for arm, count := range served {
		assert.Equal(t, count, metric(t, "match2_queries_total", `experiment="trial"`, fmt.Sprintf("arm=%q", arm)))
	}

	byQuery := a.rerank(hybrid, "")
	assert.InDeltaMapValues(t, byQuery.Scores(), a.Search(t, a.grpcHybrid()).Scores(), tolerance)
	assert.Empty(t, a.rerank(hybrid, `model: "match2"`)[0].Arm,
		"a query that names its model is outside the experiment")
}

func TestTheShadowModelShowsOnlyInTheLog(t *testing.T) {
	file := filepath.Join(t.TempDir(), "exposures.jsonl")
	node := rig.StartNode(t, rig.WeaviateBinary,
		append(rig.Modules(t), "MATCH2_EXPOSURE_LOG="+file, "PROMETHEUS_MONITORING_ENABLED=true")...)
	a := newArchive(t, node.With("X-Match2-Query-Id", "search-1"), JSON{"shadowModel": "cross-encoder"}).fill()
	shown := a.rerank(hybrid, "")
	assertScored(t, shown, "match2", query, allBut()...)
	assert.Equal(t, "search-1", shown[0].QueryID)

	var lines []string
	require.Eventually(t, func() bool {
		content, _ := os.ReadFile(file)
		lines = strings.Split(string(content), "\n")
		return len(lines) == 3
	}, time.Minute, 20*time.Millisecond)
	for i, model := range []string{"match2", "cross-encoder"} {
		record := rig.Decode[exposure.Record](t, lines[i])
		assert.Equal(t, []any{"search-1", model, i == 1}, []any{record.QueryID, record.Model, record.Shadow})
		var hits rig.Hits
		for _, result := range record.Results {
			hits = append(hits, rig.Hit{ID: result.ID, Score: result.Score})
		}
		assertScored(t, hits, model, query, allBut()...)
	}

	log, err := os.ReadFile(node.LogFile)
	require.NoError(t, err)
	for _, written := range []string{lines[0] + lines[1], string(log), rig.Client{Address: node.MetricsURL()}.Do(t, "GET", "", nil)} {
		assert.NotContains(t, written, "How do I")
		assert.NotContains(t, written, "nohup")
	}
}
