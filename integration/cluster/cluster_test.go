// Package cluster_test holds the slow tests: several Weaviate nodes, and several scorers.
package cluster_test

import (
	"fmt"
	"net/http"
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
	search    = `{ Get { Question(hybrid: {query: "` + query + `"}, limit: 100) { _additional { id rerank { score answerUsed arm } } } } }`
)

// startCluster starts one node for each program.
func startCluster(t *testing.T, binaries []string, env [][]string) []*rig.Node {
	members, folder := make([]*localnode.Weaviate, len(binaries)), t.TempDir()
	var voters []string
	for i, binary := range binaries {
		member := &localnode.Weaviate{Binary: testenv.Built(t, binary), Folder: folder, Env: env[i], Name: fmt.Sprint("node", i+1)}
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
			"properties":   []JSON{rig.Property("title", "text"), rig.Property("bestAnswer", "Answer")},
			"moduleConfig": JSON{"reranker-match2": JSON{"questionProperties": []string{"title"}, "answer": "bestAnswer.body"}},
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
	nodes := startCluster(t, []string{rig.WeaviateBinary, rig.RemoteBinary, rig.RemoteBinary}, [][]string{rig.Modules(t), remote(), remote()})
	// With two copies on three nodes, each node lacks a third of the answers.
	fill(t, nodes[0], 3, 2)

	agree := func(nodes []*rig.Node) {
		// Several rounds, because replicas are picked at random.
		for range 5 {
			for _, node := range nodes {
				require.InDeltaMapValues(t, expected.Scores(), node.Get(t, search).Scores(), 1e-5, node.Name)
				hits := node.Search(t, &pb.SearchRequest{
					Collection: "Question", Limit: 100, NearText: &pb.NearTextSearch{Query: []string{query}}, Rerank: &pb.Rerank{Property: "title"},
				})
				require.InDeltaMapValues(t, expected.Scores(), hits.Scores(), 1e-5, node.Name)
			}
		}
	}
	assertWarmingReachesEveryScorer(t, nodes, scorers)
	agree(nodes)
	for _, scorer := range scorers {
		assert.Positive(t, rig.Metric(t, scorer.URL()+"/metrics", "match2_candidates_total"))
	}
	assertSameArms(t, nodes)

	scorers[0].Kill()
	agree(nodes)
	nodes[2].Kill()
	agree(nodes[:2])
}

// assertWarmingReachesEveryScorer takes nodes of which the first scores in process, and the others at the services.
func assertWarmingReachesEveryScorer(t *testing.T, nodes []*rig.Node, services []*localnode.Service) {
	alone := rig.Match2(t, "warm", "--url", nodes[0].Address)
	assert.Equal(t, 3, alone.Code)
	assert.Contains(t, alone.Stderr, "the node node3 was not warmed")

	report := rig.Match2(t, "warm", "--url", nodes[0].Address, "--node", nodes[1].Address+","+nodes[2].Address).OK(t).Stdout
	assert.Contains(t, report, fmt.Sprintf("node1: %d questions; encoded 0 of %d texts", questions, 2*questions))
	for _, service := range services {
		assert.Contains(t, report, fmt.Sprintf("%s: its share of %d questions", service.URL(), questions))
	}
}

func assertSameArms(t *testing.T, nodes []*rig.Node) {
	status, reply := nodes[0].Configure(t, "Question", "reranker-match2", JSON{
		"questionProperties": []string{"title"}, "answer": "bestAnswer.body",
		"experiment": JSON{"name": "trial", "arms": []JSON{{"name": "a", "model": "match2"}, {"name": "b", "model": "match2"}}},
	})
	require.Equal(t, http.StatusOK, status, reply)
	for _, node := range nodes {
		require.Eventually(t, func() bool { return node.Get(t, search)[0].Arm != "" }, time.Minute, 100*time.Millisecond)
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

func TestTheBuildWithoutCgoAsksForAScorer(t *testing.T) {
	node := localnode.Weaviate{Binary: testenv.Built(t, rig.RemoteBinary), Folder: t.TempDir(), Env: []string{"ENABLE_MODULES=reranker-match2"}}
	assert.ErrorContains(t, node.Start(t.Context()), "MATCH2_URL")
}
