package rerank_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/integration/rig"
)

// A cache hit is all that could make a tenant's request faster, so what is encoded stands for the time too.
func TestATenantCannotTellWhatAnotherHolds(t *testing.T) {
	const byTitle = withQuery + `, property: "title"`
	scorer := rig.SharedService(t)
	remote := rig.StartNode(t, rig.WeaviateBinary, "ENABLE_MODULES="+module, "MATCH2_URL="+scorer.URL())
	for name, c := range map[string]struct {
		node    *rig.Node
		metrics string
	}{"InProcess": {rig.SharedNode(t), rig.SharedNode(t).MetricsURL()}, "Remote": {remote, scorer.URL() + "/metrics"}} {
		t.Run(name, func(t *testing.T) {
			unswept := JSON{"questionProperties": nil} // so that only queries encode
			a, texts := newArchive(t, c.node.Client, unswept, withTenants, withoutVectors), 2*len(entries)
			encodedByQuery := func(tenant string) int {
				before := rig.Metric(t, c.metrics, "match2_texts_total", `source="encoder"`)
				require.Len(t, a.as(tenant).rerank("limit: 10", byTitle), len(entries))
				return int(rig.Metric(t, c.metrics, "match2_texts_total",
					`source="encoder"`)-before) - 1 // less the query
			}
			for _, tenant := range []string{"holder", "asker"} {
				a.as(tenant).fill()
			}
			assert.Equal(t, []int{texts, 0}, []int{encodedByQuery("holder"), encodedByQuery("holder")})
			assert.Equal(t, texts, encodedByQuery("asker"))
			assert.InDeltaMapValues(t, a.as("holder").rerank("limit: 10", byTitle).Scores(),
				a.as("asker").rerank("limit: 10", byTitle).Scores(), tolerance)
		})
	}
}

func TestAResultSaysWhichTextsWereCut(t *testing.T) {
	long := strings.Repeat("so then the job stopped ", 600)
	a := newArchive(t, rig.SharedNode(t).Client, JSON{"answer": "body"}, withoutVectors)
	a.Put(t, a.questions, "", map[string]JSON{
		"whole": {"title": "Why?", "body": "Because."}, "question": {"title": long, "body": "Because."},
		"answer": {"title": "Why?", "body": long},
	})
	cuts := func(query string) map[string][]string {
		byID := map[string][]string{}
		for _, hit := range a.Get(t, a.selecting("limit: 10", fmt.Sprintf("_additional { id rerank(query: %q) { cut } }", query))) {
			byID[hit.ID] = hit.Cut
		}
		return byID
	}
	assert.Equal(t, map[string][]string{
		rig.ID("whole"): {}, rig.ID("question"): {"question"}, rig.ID("answer"): {"answer"},
	}, cuts(query))
	assert.Equal(t, []string{"query"}, cuts(long)[rig.ID("whole")])

	reply := rig.Client{Address: rig.SharedService(t).URL()}.Do(t, http.MethodPost, "/v2/rerank",
		JSON{"query": long, "documents": []string{long}})
	assert.Contains(t, reply, `"cut":["query","question"]`)
}
