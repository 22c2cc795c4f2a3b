package sweep_test

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/integration/rig"
)

func storeIn(folder, prefix string) rig.Store {
	return rig.Store(filepath.Join(folder, "store", prefix+"-*"))
}

// added returns the pieces of after that before lacks.
func added(before, after map[string]bool) map[string]bool {
	pieces := maps.Clone(after)
	maps.DeleteFunc(pieces, func(piece string, _ bool) bool { return before[piece] })
	return pieces
}

func TestANodeFollowsWritesWithoutACommand(t *testing.T) {
	t.Parallel()
	// Without a memory cache, whatever a query does not encode comes from the store.
	node := rig.StartNode(t, rig.WeaviateBinary,
		append(slices.Clip(common), "MATCH2_CACHE_SIZE=0", "QUERY_MAXIMUM_RESULTS=200")...)
	a, store := newArchive(t, node, "Forum"), storeIn(node.Folder, "weaviate")
	a.fill(t, "", 0, 4)
	a.await(t, 8)
	kept, scores := store.Pieces(t), a.Get(t, a.query("")).Scores()
	assert.Zero(t, a.encodedByQuery(t, "", node.MetricsURL()))

	ctx, stop := context.WithCancel(t.Context())
	var querying sync.WaitGroup
	querying.Go(func() {
		for ctx.Err() == nil {
			hits, err := a.TryGet(t, a.query(""), nil)
			assert.NoError(t, err)
			assert.InDelta(t, scores[rig.ID("q0")], hits.Scores()[rig.ID("q0")], 1e-5)
		}
	})
	a.fill(t, "", 4, 7)
	a.await(t, 14)
	doomed := added(kept, store.Pieces(t))
	require.Equal(t, len(doomed), store.Holds(t, doomed))
	require.GreaterOrEqual(t, len(doomed), 9)

	// One question is deleted, one edited, and one loses an answer and a link before it is edited.
	a.remove(t, "Forum", "q4")
	a.Put(t, "Forum", "", map[string]JSON{
		"q5": {"title": "Edited?"}, "q6": {"title": "Relinked?", "answers": rig.Links("ForumAnswer", "q6a", "q4a")},
	})
	a.remove(t, "ForumAnswer", "q6a")
	a.await(t, 10)
	stop()
	querying.Wait()
	assert.Zero(t, store.Holds(t, doomed))
	assert.Equal(t, len(kept), store.Holds(t, kept))

	node.Kill()
	require.NoError(t, node.Start(t.Context()))
	assert.Zero(t, a.encodedByQuery(t, "", node.MetricsURL()), "the store outlives a kill")
	a.await(t, 10)
	assert.Equal(t, len(kept), store.Holds(t, kept), "a node that is starting erases nothing")

	require.NoError(t, os.RemoveAll(filepath.Join(node.Folder, "store")))
	assert.Equal(t, "node1: 10 of 10 candidates encoded.\n", a.run(t, "warm").OK(t).Stdout)
	assert.Zero(t, a.encodedByQuery(t, "", node.MetricsURL()), "a deleted store is filled again")
	assert.Regexp(t, `ok +Forum: node1 has encoded 10 of 10 candidates; swept \w+ ago`, a.run(t, "doctor").OK(t).Stdout)

	all := store.Pieces(t)
	a.Do(t, http.MethodDelete, "/v1/schema/ForumAnswer", nil)
	requireFailure(t, a.run(t, "warm"), 1, "ForumAnswer")
	assert.Zero(t, store.Holds(t, all), "a collection that cannot be queried is erased")
}

func TestTwoHundredTenants(t *testing.T) {
	t.Parallel()
	node := rig.StartNode(t, rig.WeaviateBinary, append(slices.Clip(common),
		"AUTHORIZATION_RBAC_ENABLED=true", "AUTHORIZATION_RBAC_ROOT_USERS=admin")...)
	tenants := make([]string, 200)
	for i := range tenants {
		tenants[i] = fmt.Sprint("t", i)
	}
	a, store := newArchive(t, node, "Shop", tenants...), storeIn(node.Folder, "weaviate")
	a.fill(t, "t0", 0, 1)
	a.run(t, "warm").OK(t)
	first := store.Pieces(t)
	for _, tenant := range tenants[1:] {
		a.fill(t, tenant, 0, 1)
	}
	assert.Contains(t, a.run(t, "warm").OK(t).Stdout, "400 of 400 candidates")
	all := store.Pieces(t)
	require.Len(t, all, len(tenants)*len(first), "tenants share no entry, though their texts are equal")

	inactive := func(tenant string) []JSON { return []JSON{{"name": tenant, "activityStatus": "INACTIVE"}} }
	a.Do(t, http.MethodPut, "/v1/schema/Shop/tenants", inactive("t1"))
	a.Do(t, http.MethodPut, "/v1/schema/ShopAnswer/tenants", inactive("t2"))
	a.Do(t, http.MethodDelete, "/v1/schema/Shop/tenants", []string{"t0"})
	a.Do(t, http.MethodDelete, "/v1/schema/ShopAnswer/tenants", []string{"t3"})
	warmed := a.run(t, "warm").OK(t)
	assert.Contains(t, warmed.Stdout, "393 of 393 candidates", "t3's question is left without answers")
	assert.Contains(t, warmed.Stderr, "not active: 2 tenants")
	assert.Zero(t, store.Holds(t, first), "the dropped tenant")
	assert.Contains(t, a.Do(t, http.MethodGet, "/v1/schema/Shop/tenants/t1", nil), "COLD")
	assert.Contains(t, a.Do(t, http.MethodGet, "/v1/schema/ShopAnswer/tenants/t2", nil), "COLD")
	assert.GreaterOrEqual(t, store.Holds(t, all), (len(tenants)-2)*len(first), "the inactive ones keep their entries")
	assert.Zero(t, a.encodedByQuery(t, "t1", node.MetricsURL()))

	t.Run("rights", func(t *testing.T) {
		a.Do(t, http.MethodPost, "/v1/authz/roles", JSON{"name": "one", "permissions": []JSON{
			{"action": "read_data", "data": JSON{"collection": "Shop", "tenant": "t7"}},
		}})
		a.Do(t, http.MethodPost, "/v1/authz/users/reader/assign", JSON{"roles": []string{"one"}, "userType": "db"})
		assert.Contains(t, a.run(t, "warm", "--api-key", "reader-key", "--tenant", "t7").OK(t).Stdout, "2 of 2")
		requireFailure(t, a.run(t, "warm", "--api-key", "reader-key", "--tenant", "t7,t8"), 1, "403")
		requireFailure(t, a.run(t, "warm", "--api-key", "reader-key"), 1, "403")
		for _, stranger := range []rig.Client{node.Client, node.As("wrong")} {
			status, _ := stranger.Try(t, http.MethodPost, "/v1/modules/"+module+"/sweep", JSON{"collection": "Shop"})
			assert.Equal(t, http.StatusUnauthorized, status)
		}
	})
	requireFailure(t, a.run(t, "warm", "--tenant", "t7,nobody"), 1, "lacks a tenant")

	a.Do(t, http.MethodDelete, "/v1/schema/Shop", nil)
	requireFailure(t, a.run(t, "warm"), 1, "does not follow Shop")
	assert.Zero(t, store.Holds(t, all), "the dropped collection")
}

func TestReplicasFollowANode(t *testing.T) {
	t.Parallel()
	first, second := rig.StartService(t, "MATCH2_CACHE_SIZE=0"), rig.StartService(t, "MATCH2_CACHE_SIZE=0")
	node := rig.StartNode(t, rig.WeaviateBinary,
		append(slices.Clip(common), "MATCH2_URL="+first.URL()+","+second.URL())...)
	a, stores := newArchive(t, node, "Remote"),
		[]rig.Store{storeIn(first.Folder, "serve"), storeIn(second.Folder, "serve")}
	// The ports decide the shards. Of so many questions, each replica has some.
	const questions = 24
	a.fill(t, "", 0, questions)
	assert.Equal(t, 2, strings.Count(a.run(t, "warm").OK(t).Stdout, "encoded."))
	assert.Zero(t, a.encodedByQuery(t, "", first.URL()+"/metrics", second.URL()+"/metrics"))
	pieces := []map[string]bool{stores[0].Pieces(t), stores[1].Pieces(t)}

	// Another client's texts are not stored.
	service := rig.Client{Address: first.URL()}
	service.Do(t, http.MethodPost, "/v2/rerank", JSON{"query": "why", "documents": []string{"In no collection"}})
	assert.Equal(t, pieces[0], stores[0].Pieces(t))

	// Another cluster has the same node name and collection. It erases what it stored itself, and nothing else.
	staging := newArchive(t, rig.StartNode(t, rig.WeaviateBinary,
		append(slices.Clip(common), "MATCH2_URL="+first.URL())...), "Remote")
	staging.fill(t, "", questions, questions+1)
	staging.run(t, "warm").OK(t)
	assert.Equal(t, len(pieces[0]), stores[0].Holds(t, pieces[0]))
	assert.Greater(t, len(stores[0].Pieces(t)), len(pieces[0]))
	staging.node.Stop()
	require.NoError(t, staging.node.Start(t.Context()))
	staging.remove(t, "Remote", fmt.Sprint("q", questions))
	staging.run(t, "warm").OK(t)
	assert.Equal(t, pieces[0], stores[0].Pieces(t), "its id outlasts a restart")
	staging.node.Kill()

	second.Kill()
	for i := range questions {
		a.remove(t, "Remote", fmt.Sprint("q", i))
	}
	requireFailure(t, a.run(t, "warm"), 3, second.URL())
	assert.Regexp(t, `problem +Remote: `+second.URL(), a.run(t, "doctor").Stdout)
	assert.Zero(t, stores[0].Holds(t, pieces[0]))
	require.NoError(t, second.Start(t.Context()))
	eventually(t, func() bool { return stores[1].Holds(t, pieces[1]) == 0 })

	first.Kill()
	first.Env = []string{"MATCH2_STORE_SIZE=0", "MATCH2_CACHE_SIZE=0"}
	require.NoError(t, first.Start(t.Context()))
	a.fill(t, "", 0, questions)
	for range 2 {
		requireFailure(t, a.run(t, "warm"), 3, "does not fit in the store of "+first.URL())
	}
	log, err := os.ReadFile(node.LogFile)
	require.NoError(t, err)
	assert.Equal(t, 1, strings.Count(string(log), "does not fit"))
}
