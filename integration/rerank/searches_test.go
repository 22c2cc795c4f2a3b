package rerank_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	pb "github.com/weaviate/weaviate/grpc/generated/protocol/v1"

	"match2/integration/rig"
	"match2/tools/testenv"
)

const withQuery = `query: "` + query + `"`

func queryVector(t *testing.T) (vector []float32, literal string) {
	reply := rig.Client{Address: rig.SharedService(t).URL()}.Do(t, http.MethodPost, "/vectors", JSON{"text": query})
	vector = rig.Decode[struct{ Vector []float32 }](t, reply).Vector
	text, err := json.Marshal(vector)
	require.NoError(t, err)
	return vector, string(text)
}

func TestEverySearchIsScoredWithLinkedAnswers(t *testing.T) {
	a := filledArchive(t, nil)
	vector, literal := queryVector(t)
	given := &pb.Rerank{Property: "title", Query: new(query)}
	shell := &pb.Filters{
		Operator:  pb.Filters_OPERATOR_EQUAL,
		Target:    &pb.FilterTarget{Target: &pb.FilterTarget_Property{Property: "topic"}},
		TestValue: &pb.Filters_ValueText{ValueText: "shell"},
	}
	for name, c := range map[string]struct {
		search, arguments string
		request           *pb.SearchRequest
		query             string
		found             []string
	}{
		"hybrid": {hybrid, "", a.grpcHybrid(), query, allBut()},
		"bm25": {`bm25: {query: "job"}`, "", &pb.SearchRequest{Bm25Search: &pb.BM25{Query: "job"}},
			"job", []string{"kill", "cron", "career"}},
		"nearText": {`nearText: {concepts: ["` + query + `"]}`, "", &pb.SearchRequest{
			NearText: &pb.NearTextSearch{Query: []string{query}},
		},
			query, allBut()},
		"nearVector": {"nearVector: {vector: " + literal + "}", withQuery,
			&pb.SearchRequest{
				NearVector: &pb.NearVector{Vector: vector}, Rerank: given, //nolint:staticcheck // older clients send it
			}, query, allBut()},
		"nearObject": {fmt.Sprintf("nearObject: {id: %q}", rig.ID("kill")), "", &pb.SearchRequest{
			NearObject: &pb.NearObject{Id: rig.ID("kill")},
		},
			entries["kill"].title, allBut("kill")},
		"filtered list": {`where: {path: ["topic"], operator: Equal, valueText: "shell"}`, withQuery,
			&pb.SearchRequest{Filters: shell, Rerank: given}, query, []string{"nohup", "kill", "cron"}},
		"own query": {`hybrid: {query: "job"}`, `property: "title", ` + withQuery,
			&pb.SearchRequest{NearText: &pb.NearTextSearch{Query: []string{"job"}}, Rerank: given}, query, allBut()},
	} {
		t.Run(name, func(t *testing.T) {
			assertScored(t, a.Get(t, a.graphQL(c.search, c.arguments)), "match2", c.query, c.found...)
			assertScored(t, a.Search(t, a.grpc(c.request)), "match2", c.query, c.found...)
		})
	}
}

func TestTheAnswerLiftsTheRealDuplicateOverLookAlikes(t *testing.T) {
	a := filledArchive(t, nil)
	searched := a.Get(t, a.selecting(hybrid, "_additional { id }")).IDs()
	reranked := a.rerank(hybrid, "").IDs()
	assert.Less(t, slices.Index(reranked, rig.ID("nohup")), slices.Index(searched, rig.ID("nohup")))
}

func TestNoHitsGiveNoHits(t *testing.T) {
	a := filledArchive(t, nil)
	assert.Empty(t, a.rerank(`bm25: {query: "zebra"}`, ""))
	assert.Empty(t, a.rerank(hybrid, "minScore: 1"))
	assert.Empty(t, a.Search(t, a.grpc(&pb.SearchRequest{Bm25Search: &pb.BM25{Query: "zebra"}})))
}

func TestTiesKeepTheSearchOrder(t *testing.T) {
	a := newArchive(t, rig.SharedNode(t).Client, nil, withoutVectors)
	twins := map[string]JSON{}
	for i := range 30 {
		twins[strconv.Itoa(i)] = JSON{"title": entries["kill"].title, "views": i}
	}
	a.Put(t, a.questions, "", twins)
	for _, order := range []string{"asc", "desc"} {
		search := `sort: {path: ["views"], order: ` + order + "}"
		assert.Equal(t, a.Get(t, a.selecting(search, "_additional { id }")).IDs(), a.rerank(search, withQuery).IDs())
	}
}

func TestAnObjectScoresTheSameAtAnyOffsetAndAlpha(t *testing.T) {
	a := filledArchive(t, nil)
	all := a.rerank(hybrid, "").Scores()
	for _, alpha := range []string{"0", "0.3", "1"} {
		for offset := range 5 {
			search := fmt.Sprintf("hybrid: {query: %q, alpha: %s}, offset: %d, limit: 2", query, alpha, offset)
			page := a.Get(t, a.selecting(search, "_additional { id }"))
			hits := a.rerank(search, "")
			require.NotEmpty(t, hits, search)
			assert.ElementsMatch(t, page.IDs(), hits.IDs(), search)
			for _, hit := range hits {
				assert.InDelta(t, all[hit.ID], hit.Score, tolerance, search)
			}
		}
	}
}

func TestAutocutAndDistanceApplyBeforeRerank(t *testing.T) {
	a := filledArchive(t, nil)
	for _, search := range []string{hybrid + ", autocut: 1", `nearText: {concepts: ["` + query + `"], distance: 0.6}`} {
		kept := a.Get(t, a.selecting(search, "_additional { id }")).IDs()
		require.NotEmpty(t, kept, search)
		require.Less(t, len(kept), len(entries), search)
		assert.ElementsMatch(t, kept, a.rerank(search, "").IDs(), search)
		assert.Subset(t, kept, a.rerank(search, "topN: 1").IDs(), search)
		assert.Len(t, a.rerank(search, "topN: 1"), 1, search)
	}
}

func TestAHybridSubSearchIsScoredOnce(t *testing.T) {
	a := filledArchive(t, nil)
	_, literal := queryVector(t)
	for i, leg := range []string{`nearText: {concepts: ["background process"]}`, "nearVector: {vector: " + literal + "}"} {
		hits := a.rerank(fmt.Sprintf("hybrid: {query: %q, searches: {%s}}", query, leg), "")
		assertScored(t, hits, "match2", query, allBut()...)
		assert.EqualValues(t, i+1, metric(t, "match2_queries_total", fmt.Sprintf("collection=%q", a.questions)))
	}
}

func TestNamedVectors(t *testing.T) {
	a := filledArchive(t, nil, func(questions, _ JSON) {
		vectors := JSON{}
		for _, name := range []string{"title", "topic"} {
			vectors[name] = JSON{"vectorIndexType": "hnsw", "vectorizer": JSON{
				"text2vec-transformers": JSON{"properties": []string{name}},
			}}
		}
		questions["vectorConfig"] = vectors
		delete(questions, "vectorizer")
	})
	for _, search := range []string{
		`hybrid: {query: %q, targetVectors: ["title"]}`,
		`nearText: {concepts: [%q], targetVectors: ["title", "topic"]}`,
	} {
		assertScored(t, a.rerank(fmt.Sprintf(search, query), ""), "match2", query, allBut()...)
	}
	request := a.grpcHybrid()
	request.HybridSearch.Targets = &pb.Targets{TargetVectors: []string{"title"}}
	assertScored(t, a.Search(t, request), "match2", query, allBut()...)
}

func TestGroupsAreOrderedByTheirFirstHit(t *testing.T) {
	a := filledArchive(t, nil)
	all := a.rerank(hybrid, "").Scores()
	const groupBy = `, groupBy: {path: ["topic"], groups: 3, objectsPerGroup: 3}`
	for _, search := range []string{hybrid, `nearText: {concepts: ["` + query + `"]}`, `bm25: {query: "` + query + `"}`} {
		heads := a.Get(t,
			a.selecting(search+groupBy, "_additional { rerank { score } group { hits { title _additional { id } } } }"))
		require.Len(t, heads, 3, search)
		for i, head := range heads {
			first := regexp.MustCompile(`"id":"(.*?)"`).FindStringSubmatch(string(head.Raw))[1]
			assert.InDelta(t, all[first], head.Score, tolerance, search)
			assert.GreaterOrEqual(t, heads[max(0, i-1)].Score, head.Score, search)
			assert.Contains(t, string(head.Raw), "How do I", search)
		}
	}
	request := a.grpcHybrid()
	request.GroupBy = &pb.GroupBy{Path: []string{"topic"}, NumberOfGroups: 3, ObjectsPerGroup: 3}
	reply, err := a.SearchReply(t, request)
	require.NoError(t, err)
	require.Len(t, reply.GetGroupByResults(), 3)
	for _, group := range reply.GetGroupByResults() {
		assert.InDelta(t, all[group.GetObjects()[0].GetMetadata().GetId()], group.GetRerank().GetScore(), tolerance)
	}
}

func TestAGroupFromSeveralShardsIsScoredByItsFirstHit(t *testing.T) {
	a := filledArchive(t, nil, func(questions, _ JSON) { questions["shardingConfig"] = JSON{"desiredCount": 6} })
	// Each question comes first once, so some group's first hit is not that of the shard that answers first.
	for name, e := range entries {
		search := fmt.Sprintf(`nearText: {concepts: [%q]}, groupBy: {path: ["topic"], groups: 3, objectsPerGroup: 3}`, e.title)
		for _, selected := range []string{"", fmt.Sprintf("bestAnswer { ... on %s { votes } }", a.answers)} {
			heads := a.Get(t, a.selecting(search,
				"_additional { rerank { score answerId } group { hits { "+selected+" _additional { id } } } }"))
			own := slices.IndexFunc(heads, func(head rig.Hit) bool {
				return strings.Contains(string(head.Raw), rig.ID(name))
			})
			require.NotEqual(t, -1, own, name)
			assert.Equal(t, rig.ID(name+"-answer"), heads[own].AnswerID, name)
			assert.InDelta(t, scoreOf(t, "match2", e.title, e.title, e.answer), heads[own].Score, tolerance, name)
		}
	}
}

func TestTheQueryProfileSurvivesReranking(t *testing.T) {
	a := filledArchive(t, JSON{"topN": 1})
	request := a.grpcHybrid()
	request.Metadata = &pb.MetadataRequest{Uuid: true, QueryProfile: true}
	reply, err := a.SearchReply(t, request)
	require.NoError(t, err)
	assert.NotEmpty(t, reply.GetQueryProfile().GetShards())
}

func TestThePythonClientGetsScoresWithNoQuery(t *testing.T) {
	a, ports := filledArchive(t, nil), rig.SharedNode(t).Ports
	printed := rig.Run(t, exec.Command(testenv.Built(t, ".venv/bin/python"), "testdata/client.py",
		strconv.Itoa(ports.HTTP), strconv.Itoa(ports.GRPC), a.questions, query)).OK(t)
	assertScored(t, rig.Decode[rig.Hits](t, strings.TrimSpace(printed.Stdout)), "match2", query, allBut()...)
}

func TestTheBatchRoute(t *testing.T) {
	a := filledArchive(t, nil)
	reply := a.Do(t, http.MethodPost, "/v1/graphql/batch", []JSON{{"query": a.graphQL(hybrid, "")}})
	assert.Equal(t, len(entries), strings.Count(reply, `"answerUsed":true`))
}
