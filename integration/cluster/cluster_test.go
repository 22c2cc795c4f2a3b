// Package cluster_test holds the slow tests: several Weaviate nodes, and several scorers.
package cluster_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	pb "github.com/weaviate/weaviate/grpc/generated/protocol/v1"
	"golang.org/x/sync/errgroup"

	"match2/examples/helpdesk/sample"
	"match2/integration/rig"
	"match2/internal/demo/localnode"
	"match2/tools/testenv"
)

func TestMain(m *testing.M) { rig.Main(m) }

type JSON = rig.JSON

const (
	query     = "How do I keep a job running after logout?"
	questions = 30
	search    = `{ Get { Question(hybrid: {query: "` + query +
		`"}, limit: 100) { _additional { id rerank { score answerUsed arm } } } } }`
)

// startCluster starts one node for each program.
func startCluster(t *testing.T, binaries []string, env [][]string) []*rig.Node {
	members, folder := make([]*localnode.Weaviate, len(binaries)), t.TempDir()
	var voters []string
	for i, binary := range binaries {
		member := &localnode.Weaviate{Binary: testenv.Built(t, binary), Folder: folder, Env: env[i],
			Name: fmt.Sprint("node", i+1)}
		// Nodes on one host expect each other's RPC port next to the Raft port.
		for ports := &member.Ports; ports.Raft == 0 || member.Reserve() != nil; ports.RaftRPC = ports.Raft + 1 {
			*ports = localnode.Ports{}
			require.NoError(t, localnode.FreePorts(&ports.Raft))
		}
		members[i], voters = member, append(voters, fmt.Sprintf("%s:%d", member.Name, member.Ports.Raft))
	}
	var starting errgroup.Group
	nodes := make([]*rig.Node, len(members))
	for i, member := range members {
		member.Env = append(member.Env, "CLUSTER_IN_LOCALHOST=true", "RAFT_TIMEOUTS_MULTIPLIER=3",
			"RAFT_JOIN="+strings.Join(voters, ","), fmt.Sprint("RAFT_BOOTSTRAP_EXPECT=", len(members)))
		if i > 0 {
			member.Env = append(member.Env, fmt.Sprint("CLUSTER_JOIN=127.0.0.1:", members[0].Ports.Gossip))
		}
		starting.Go(func() error { return member.Start(t.Context()) })
		t.Cleanup(func() {
			if member.Process != nil {
				member.Kill()
			}
		})
		nodes[i] = rig.NodeOf(member)
	}
	require.NoError(t, starting.Wait())
	return nodes
}

func fill(t *testing.T, node *rig.Node, shards, replicas int) {
	for _, class := range []JSON{
		{"class": "Answer", "properties": []JSON{rig.Property("body", "text")}},
		{
			"class": "Question", "vectorizer": "text2vec-transformers",
			"properties": []JSON{rig.Property("title", "text"), rig.Property("bestAnswer", "Answer")},
			"moduleConfig": JSON{"reranker-match2": JSON{"questionProperties": []string{"title"},
				"answer": "bestAnswer.body"}},
		},
	} {
		class["shardingConfig"], class["replicationConfig"] = JSON{"desiredCount": shards}, JSON{"factor": replicas}
		node.Do(t, http.MethodPost, "/v1/schema", class)
	}
	answers, asked := map[string]JSON{}, map[string]JSON{}
	for question, err := range sample.Questions(t.Context()) {
		require.NoError(t, err)
		if question.Answer != "" && len(asked) < questions {
			answers["answer"+question.ID] = JSON{"body": question.Answer}
			asked[question.ID] = JSON{"title": question.Title, "bestAnswer": rig.Links("Answer", "answer"+question.ID)}
		}
	}
	node.Put(t, "Answer", "", answers)
	node.Put(t, "Question", "", asked)
}

func TestThreeNodesGiveOneNodesScoresThroughFaults(t *testing.T) {
	t.Parallel()
	single := rig.SharedNode(t)
	fill(t, single, 1, 1)
	expected := single.Get(t, search)
	require.Len(t, expected, questions)

	scorers := []*localnode.Service{rig.StartService(t), rig.StartService(t)}
	remote := func() []string { return append(rig.Modules(t), "MATCH2_URL="+scorers[0].URL()+","+scorers[1].URL()) }
	nodes := startCluster(t, []string{rig.WeaviateBinary, rig.RemoteBinary, rig.RemoteBinary},
		[][]string{rig.Modules(t), remote(), remote()})
	// With two copies on three nodes, each node lacks a third of the answers.
	fill(t, nodes[0], 3, 2)

	agree := func(nodes []*rig.Node) {
		// Several rounds, because replicas are picked at random.
		for range 5 {
			for _, node := range nodes {
				require.InDeltaMapValues(t, expected.Scores(), node.Get(t, search).Scores(), 1e-5, node.Name)
				hits := node.Search(t, &pb.SearchRequest{
					Collection: "Question", Limit: 100, NearText: &pb.NearTextSearch{Query: []string{query}},
					Rerank: &pb.Rerank{Property: "title"},
				})
				require.InDeltaMapValues(t, expected.Scores(), hits.Scores(), 1e-5, node.Name)
			}
		}
	}
	assert.Contains(t, warm(t, nodes).OK(t).Stdout, fmt.Sprintf("node1: %d of %[1]d candidates encoded", questions))
	stores := storesOf(nodes, scorers)
	pieces := []map[string]bool{stores[0].Pieces(t), stores[1].Pieces(t), stores[2].Pieces(t)}
	assert.Len(t, pieces[0], len(pieces[1])+len(pieces[2]), "the two nodes divide the questions alike")
	agree(nodes)
	for _, scorer := range scorers {
		assert.Positive(t, rig.Metric(t, scorer.URL()+"/metrics", "match2_candidates_total"))
	}
	assertSameArms(t, nodes)

	scorers[0].Kill()
	agree(nodes)
	nodes[2].Kill()
	agree(nodes[:2])

	// With a node down, sweeps erase nothing that is live, and all that is deleted.
	require.NoError(t, scorers[0].Start(t.Context()))
	held := func() (counts []int) {
		for i, store := range stores {
			counts = append(counts, store.Holds(t, pieces[i]))
		}
		return counts
	}
	warm(t, nodes[:2])
	assert.Equal(t, []int{len(pieces[0]), len(pieces[1]), len(pieces[2])}, held())
	require.NoError(t, nodes[2].Start(t.Context()))
	for _, hit := range expected {
		nodes[0].Do(t, http.MethodDelete, "/v1/objects/Question/"+hit.ID+"?consistency_level=ALL", nil)
	}
	nodes[2].Kill()
	require.Eventually(t, func() bool { return slices.Max(held()) == 0 }, 5*time.Minute, time.Second)
}

// storesOf takes nodes of which the first scores in process, and the others at the services.
func storesOf(nodes []*rig.Node, services []*localnode.Service) []rig.Store {
	stores := []rig.Store{rig.Store(filepath.Join(nodes[0].Folder, "store", "weaviate-*"))}
	for _, service := range services {
		stores = append(stores, rig.Store(filepath.Join(service.Folder, "store", "serve-*")))
	}
	return stores
}

func warm(t *testing.T, nodes []*rig.Node) rig.Outcome {
	args := []string{"warm", "--url", nodes[0].Address}
	for _, node := range nodes[1:] {
		args = append(args, "--node", node.Address)
	}
	return rig.Match2(t, args...)
}

func assertSameArms(t *testing.T, nodes []*rig.Node) {
	status, reply := nodes[0].Configure(t, "Question", "reranker-match2", JSON{
		"questionProperties": []string{"title"}, "answer": "bestAnswer.body",
		"experiment": JSON{"name": "trial",
			"arms": []JSON{{"name": "a", "model": "match2"}, {"name": "b", "model": "match2"}}},
	})
	require.Equal(t, http.StatusOK, status, reply)
	for _, node := range nodes {
		require.Eventually(t, func() bool {
			return node.Get(t, search)[0].Arm != ""
		}, time.Minute, 100*time.Millisecond)
	}
	seen := map[string]bool{}
	for i := range 8 {
		var arms []string
		for _, node := range nodes {
			arms = append(arms, node.With("X-Match2-Key", fmt.Sprint("user", i)).Get(t, search)[0].Arm)
		}
		assert.Equal(t, []string{arms[0], arms[0], arms[0]}, arms)
		seen[arms[0]] = true
	}
	assert.Len(t, seen, 2)
}

func TestALostShardIsNotTakenForDeleted(t *testing.T) {
	service := rig.StartService(t)
	env := func() []string { return append(rig.Modules(t), "MATCH2_URL="+service.URL()) }
	nodes := startCluster(t, slices.Repeat([]string{rig.RemoteBinary}, 3), [][]string{env(), env(), env()})
	nodes[0].Do(t, http.MethodPost, "/v1/schema", JSON{
		"class": "Question", "properties": []JSON{rig.Property("title",
			"text")}, "shardingConfig": JSON{"desiredCount": 3},
		"moduleConfig": JSON{"reranker-match2": JSON{"questionProperties": []string{"title"}, "answer": "none"}},
	})
	titles := map[string]JSON{}
	for i := range 60 {
		titles[fmt.Sprint(i)] = JSON{"title": fmt.Sprint("Job ", i)}
	}
	nodes[0].Put(t, "Question", "", titles)
	// It also follows the collection by itself, as it would on stock Weaviate.
	service.Stop()
	service.Flags = []string{"--url", nodes[0].Address, "--collection", "Question"}
	require.NoError(t, service.Start(t.Context()))
	sweeps := [][]string{{"warm", "--url", nodes[0].Address}, {"warm", "--replica", service.URL()}}
	for _, args := range sweeps {
		assert.Contains(t, rig.Match2(t, args...).OK(t).Stdout, "60 of 60")
	}
	store := storesOf(nodes, []*localnode.Service{service})[1]
	pieces := store.Pieces(t)

	nodes[2].Stop()
	require.Eventually(t, func() bool {
		hits, err := nodes[0].TryGet(t, `{ Get { Question(limit: 100) { _additional { id } } } }`, nil)
		return err == nil && len(hits) < len(titles)
	}, 5*time.Minute, 200*time.Millisecond, "Weaviate lists the other shards, and says nothing")
	for _, args := range sweeps {
		// Until a new leader is elected, the sweep fails for that reason.
		require.Eventually(t, func() bool {
			return strings.Contains(rig.Match2(t, args...).Stderr, "a shard of Question cannot be read")
		}, 5*time.Minute, 200*time.Millisecond, args)
	}
	assert.Equal(t, len(pieces), store.Holds(t, pieces))
}

func TestTheBuildWithoutCgoAsksForAScorer(t *testing.T) {
	node := localnode.Weaviate{Binary: testenv.Built(t, rig.RemoteBinary), Folder: t.TempDir(),
		Env: []string{"ENABLE_MODULES=reranker-match2"}}
	assert.ErrorContains(t, node.Start(t.Context()), "MATCH2_URL")
}
