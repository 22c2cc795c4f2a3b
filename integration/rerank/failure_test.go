package rerank_test

import (
	"fmt"
	"net/http"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/integration/rig"
)

func TestWhenTheScorerIsLateOrDown(t *testing.T) {
	scorer := rig.StartService(t, "MATCH2_API_KEY=secret")
	node := rig.StartNode(t, rig.WeaviateBinary, append(rig.Modules(t),
		"MATCH2_URL="+scorer.URL(), "MATCH2_API_KEY=secret", "MATCH2_HOME="+t.TempDir(),
		"PROMETHEUS_MONITORING_ENABLED=true")...)
	a := newArchive(t, node.Client, nil).fill()
	assertScored(t, a.rerank(hybrid, ""), "match2", query, allBut()...)
	searched := a.Get(t, a.selecting(hybrid, "_additional { id }")).IDs()

	fallsBack := func(settings JSON) {
		settings["onFailure"], settings["minScore"], settings["topN"] = "searchOrder", 0.5, 4
		a.configure(settings)
		for _, hits := range []rig.Hits{a.rerank(hybrid, ""), a.Search(t, a.grpcHybrid())} {
			require.Equal(t, searched[:4], hits.IDs())
			for _, hit := range hits {
				assert.EqualValues(t, -1, hit.Score)
			}
		}
	}

	named := newArchive(t, node.Client, JSON{"model": "cross-encoder"}, func(questions, answers JSON) {
		questions["class"], answers["class"] = "NamesAModel", "Unused"
	})
	named.questions = "NamesAModel"

	// The query follows at once, because after a few seconds the health checks would name the cause instead.
	a.configure(JSON{"timeoutMs": 200})
	require.NoError(t, syscall.Kill(scorer.PID(), syscall.SIGSTOP))
	assert.ErrorContains(t, a.refusal(hybrid, ""), `did not end in time (the collection's "timeoutMs" is 200)`)
	fallsBack(JSON{"timeoutMs": 200})

	scorer.Kill()
	a.configure(nil)
	// If the scorer was found to be frozen meanwhile, the next health check finds it gone.
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		assert.ErrorContains(c, a.refusal(hybrid, ""), "connection refused")
	}, time.Minute, 100*time.Millisecond)
	fallsBack(JSON{})
	assert.ErrorContains(t, a.refusal(hybrid, `query: ""`), "the query is empty", "a caller's mistake is never hidden")
	assert.EqualValues(t, 4, rig.Metric(t, node.MetricsURL(), "match2_queries_total", `outcome="fallback"`))
	assert.Contains(t, a.Do(t, http.MethodGet, "/v1/meta", nil), "connection refused")

	// The fallback can be turned on during the outage. Only a model that is newly named needs the scorer.
	named.configure(JSON{"model": "cross-encoder", "onFailure": "searchOrder"})
	_, reply := named.Configure(t, named.questions, module, withDefaults(JSON{"model": "other"}))
	assert.Contains(t, reply, "cannot check the models")

	require.NoError(t, scorer.Start(t.Context()))
	assertScored(t, a.rerank(hybrid, "minScore: 0, topN: 10"), "match2", query, allBut()...)
}

func TestTheLimitOnCandidates(t *testing.T) {
	a := newArchive(t, rig.SharedNode(t).Client, JSON{"answer": "none"}, withoutVectors)
	many := map[string]JSON{}
	for i := range 5001 {
		many[fmt.Sprint(i)] = JSON{"title": fmt.Sprint("job ", i%50)}
	}
	a.Put(t, a.questions, "", many)
	assert.Len(t, a.rerank("limit: 5000", withQuery), 5000)
	assert.ErrorContains(t, a.refusal("limit: 5001", withQuery), "5001 candidates are more than the 5000")
}
