package cluster_test

import (
	"net/http"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/integration/rig"
)

// Both survivors are asked before they notice. The one that wins the election never hears from the old leader.
func TestQueriesAreAnsweredWhenTheRaftLeaderDies(t *testing.T) {
	service := rig.StartService(t)
	env := func() []string { return append(rig.Modules(t), "MATCH2_URL="+service.URL()) }
	nodes := startCluster(t, slices.Repeat([]string{rig.RemoteBinary}, 3), [][]string{env(), env(), env()})
	fill(t, nodes[0], 3, 2)
	warm(t, nodes).OK(t)
	expected := nodes[0].Get(t, search).Scores()

	statistics := rig.Decode[struct{ Statistics []struct{ LeaderID string } }](t,
		nodes[0].Do(t, http.MethodGet, "/v1/cluster/statistics", nil)).Statistics
	leader := slices.IndexFunc(nodes, func(node *rig.Node) bool { return node.Name == statistics[0].LeaderID })
	require.GreaterOrEqual(t, leader, 0)
	nodes[leader].Kill()

	var asking sync.WaitGroup
	for _, node := range slices.Delete(nodes, leader, leader+1) {
		asking.Go(func() {
			if hits, err := node.TryGet(t, search, nil); assert.NoError(t, err, node.Name) {
				assert.InDeltaMapValues(t, expected, hits.Scores(), 1e-5, node.Name)
			}
		})
	}
	asking.Wait()
}
