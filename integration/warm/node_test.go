package warm_test

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/integration/rig"
)

func TestANodeThatScoresInProcess(t *testing.T) {
	t.Parallel()
	data, exposures := t.TempDir(), filepath.Join(t.TempDir(), "exposures.jsonl")
	node := rig.StartNode(t, rig.WeaviateBinary, slices.Concat(keyed, []string{
		"ENABLE_MODULES=" + module, "PROMETHEUS_MONITORING_ENABLED=true", "MATCH2_EXPOSURE_LOG=" + exposures,
		"AUTHORIZATION_RBAC_ENABLED=true", "AUTHORIZATION_RBAC_ROOT_USERS=admin",
		"PERSISTENCE_DATA_PATH=" + data, "MATCH2_STORE=" + filepath.Join(data, "match2.store"), // as in the images
	})...)
	arms := []JSON{{"name": "old", "model": "cross-encoder", "weight": 0}, {"name": "new", "model": "match2"}}
	a := newArchive(t, node, "Shop", settings(JSON{"topN": 2, "experiment": JSON{"name": "trial", "arms": arms}}), "acme", "bolt", "cold", "idle")
	for _, tenant := range []string{"acme", "bolt", "cold"} {
		a.fill(t, tenant, 0, 3, 2)
	}
	a.Do(t, http.MethodPut, "/v1/schema/Shop/tenants", []JSON{{"name": "idle", "activityStatus": "INACTIVE"}})
	encodedFor := func(tenant string) int {
		return encodedBy(t, node.MetricsURL(), func() { require.Len(t, a.rerank(t, tenant, "title"), 2) })
	}

	t.Run("rights", func(t *testing.T) {
		a.Do(t, http.MethodPost, "/v1/authz/roles", JSON{"name": "questions", "permissions": []JSON{
			{"action": "read_collections", "collections": JSON{"collection": "*"}},
			{"action": "read_tenants", "tenants": JSON{"collection": "*", "tenant": "*"}},
			{"action": "read_data", "data": JSON{"collection": "Shop", "tenant": "*"}},
		}})
		a.Do(t, http.MethodPost, "/v1/authz/users/reader/assign", JSON{"roles": []string{"questions"}, "userType": "db"})
		requireFailure(t, a.run(t, "warm", "--api-key", "reader-key", "--tenant", "acme"), 1, "reads the answers in ShopAnswer")
	})
	t.Run("mistakes", func(t *testing.T) {
		requireFailure(t, a.run(t, "warm", "--tenant", "acme,nobody"), 1, `no tenant "nobody"`)
		requireFailure(t, a.run(t, "warm", "--tenant", "a b"), 2, "not a tenant's name")
		requireFailure(t, a.run(t, "warm", "--tenant", "acme", "--model", "gpt"), 1, `unknown model "gpt"`)
		requireFailure(t, a.run(t, "warm", "--property", "answers"), 1, "--property")
	})
	t.Run("tenants", func(t *testing.T) {
		assert.Contains(t, a.run(t, "warm", "--tenant", "acme,bolt").OK(t).Stdout, "node1: 6 questions; encoded 18 of 18 texts")
		logged, err := os.ReadFile(exposures)
		require.NoError(t, err)
		assert.Empty(t, logged)
		assert.Zero(t, rig.Metric(t, node.MetricsURL(), "match2_queries_total"))
		assert.EqualValues(t, 18+6, rig.Metric(t, node.MetricsURL(), "match2_store_entries_total", `event="written"`), "a question has an entry for each encoder")
		assert.Equal(t, []int{1, 1, 10}, []int{encodedFor("acme"), encodedFor("bolt"), encodedFor("cold")})

		a.fill(t, "bolt", 3, 4, 2)
		all := a.run(t, "warm")
		requireFailure(t, all, 3, "the tenant idle of Shop is not active")
		assert.Contains(t, all.Stdout, "10 questions; encoded 3 of 30 texts")
	})
	t.Run("short deadlines", func(t *testing.T) {
		hurried := newArchive(t, node, "Hurried", settings(JSON{}))
		hurried.fill(t, "", 0, 15, 100)
		// The deadline grows only so that a slow machine gets there too.
		for timeout := 5; ; timeout += 1 + timeout/4 {
			config, _ := settings(JSON{"timeoutMs": timeout, "onFailure": "searchOrder"})[module].(JSON)
			status, reply := hurried.Configure(t, hurried.name, module, config)
			require.Equal(t, http.StatusOK, status, reply)
			// Only a query that ends in time is counted.
			if encoded := encodedBy(t, node.MetricsURL(), func() { hurried.rerank(t, "", "title") }); encoded > 0 {
				assert.Less(t, encoded, 1+45, "the late queries left their work")
				break
			}
		}
		assert.Positive(t, rig.Metric(t, node.MetricsURL(), "match2_queries_total", `outcome="fallback"`))
	})
	t.Run("restart", func(t *testing.T) {
		before := a.rerank(t, "bolt", "title").Scores()
		node.Kill() // What warm has reported is on disk.
		require.NoError(t, node.Start(t.Context()))
		assert.Equal(t, 1, encodedFor("bolt"), "only the query")
		assert.Equal(t, before, a.rerank(t, "bolt", "title").Scores())
		assert.Contains(t, a.run(t, "warm", "--tenant", "acme").OK(t).Stdout, "encoded 0 of 9")
	})
}
