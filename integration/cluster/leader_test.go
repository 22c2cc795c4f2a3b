package cluster_test

import (
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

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

	leader := leaderAmong(t, nodes)
	require.GreaterOrEqual(t, leader, 0)
	nodes[leader].Kill()

	nodes = slices.Delete(nodes, leader, leader+1)
	var asking sync.WaitGroup
	for _, node := range nodes {
		asking.Go(func() {
			if hits, err := node.TryGet(t, search, nil); assert.NoError(t, err, node.Name) {
				assert.InDeltaMapValues(t, expected, hits.Scores(), 1e-5, node.Name)
			}
		})
	}
	asking.Wait()

	// A read that still waited would hold a lock that a new collection needs, and then every query.
	require.Eventually(t, func() bool { return leaderAmong(t, nodes) >= 0 }, 5*time.Minute, 200*time.Millisecond)
	nodes[0].Do(t, http.MethodPost, "/v1/schema", JSON{"class": "Later"})
	for _, node := range nodes {
		assert.InDeltaMapValues(t, expected, node.Get(t, search).Scores(), 1e-5, node.Name)
	}
}

// leaderAmong returns the index of the node that the first takes for the leader, or -1.
func leaderAmong(t *testing.T, nodes []*rig.Node) int {
	_, reply := nodes[0].Try(t, http.MethodGet, "/v1/cluster/statistics", nil)
	type nodeState struct{ Name, LeaderID string }
	for _, state := range rig.Decode[struct{ Statistics []nodeState }](t, reply).Statistics {
		if state.Name == nodes[0].Name {
			return slices.IndexFunc(nodes, func(node *rig.Node) bool { return node.Name == state.LeaderID })
		}
	}
	return -1
}
