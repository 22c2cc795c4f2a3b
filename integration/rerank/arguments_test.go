package rerank_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	pb "github.com/weaviate/weaviate/grpc/generated/protocol/v1"

	"match2/integration/rig"
)

func TestABareRerankAndVariables(t *testing.T) {
	a := filledArchive(t, nil)
	assertScored(t, a.Get(t, a.selecting(hybrid, "_additional { id rerank { score } }")), "match2", query, allBut()...)

	declared := "query($q: String, $p: String, $m: String, $n: Int, $s: Float, $x: [String]) "
	text := declared + a.graphQL(`hybrid: {query: "job"}`,
		"query: $q, property: $p, model: $m, topN: $n, minScore: $s, exclude: $x")
	const quoted = `say "hi" \ } to $q`
	hits, err := a.TryGet(t, text,
		JSON{"q": quoted, "p": "title", "m": "cross-encoder", "n": 5, "s": 0, "x": []string{rig.ID("cron")}})
	require.NoError(t, err)
	assertScored(t, hits, "cross-encoder", quoted, allBut("cron")...)

	hits, err = a.TryGet(t, text, JSON{})
	require.NoError(t, err)
	assertScored(t, hits, "match2", "job", allBut()...)
}

func TestExcludedObjectsTakeNoPlaceUnderTheLimit(t *testing.T) {
	a := filledArchive(t, nil)
	exclude := fmt.Sprintf("exclude: [%q, %q]", strings.ToUpper(rig.ID("kill")), rig.ID("career"))
	for _, search := range []string{hybrid, `bm25: {query: "` + query + `"}`, `nearText: {concepts: ["` + query + `"]}`, "offset: 0"} {
		assertScored(t, a.rerank(search+", limit: 4", withQuery+", "+exclude), "match2", query,
			allBut("kill", "career")...)
	}
	filtered := hybrid + `, where: {path: ["topic"], operator: Equal, valueText: "shell"}`
	assertScored(t, a.rerank(filtered, fmt.Sprintf("exclude: %q", rig.ID("kill"))), "match2", query, "nohup", "cron")
	assertScored(t, a.rerank(`after: "", limit: 10`, withQuery+", "+exclude), "match2", query,
		allBut("kill", "career")...)

	beacon := fmt.Sprintf("nearObject: {beacon: %q}, limit: 5", rig.Links(a.questions, "cron")[0]["beacon"])
	assertScored(t, a.rerank(beacon, ""), "match2", entries["cron"].title, allBut("cron")...)
}

func TestTopNAndMinScore(t *testing.T) {
	a := filledArchive(t, nil)
	all := a.rerank(hybrid, "")
	afterThird := (all[2].Score + all[3].Score) / 2
	assert.Equal(t, all[:2].IDs(), a.rerank(hybrid, "topN: 2").IDs())
	assert.Equal(t, all.IDs(), a.rerank(hybrid, "topN: 100").IDs())
	assert.Equal(t, all[:3].IDs(), a.rerank(hybrid, fmt.Sprintf("minScore: %.9f", afterThird)).IDs())

	a.configure(JSON{"topN": 2})
	assert.Equal(t, all[:2].IDs(), a.Search(t, a.grpcHybrid()).IDs())
	assert.Equal(t, all[:4].IDs(), a.rerank(hybrid, "topN: 4").IDs())
	a.configure(JSON{"minScore": afterThird})
	assert.Equal(t, all[:3].IDs(), a.Search(t, a.grpcHybrid()).IDs())
	assert.Equal(t, all.IDs(), a.rerank(hybrid, "minScore: 0").IDs())
}

func TestTheModelIsChosenPerCollectionOrPerQuery(t *testing.T) {
	a := filledArchive(t, JSON{"model": "cross-encoder"})
	assertScored(t, a.Search(t, a.grpcHybrid()), "cross-encoder", query, allBut()...)
	hits := a.rerank(hybrid, `model: "match2"`)
	assertScored(t, hits, "match2", query, allBut()...)
	assert.Equal(t, "match2", hits[0].Model)
}

func TestAliasesAndFragments(t *testing.T) {
	a := filledArchive(t, nil)
	same := a.Get(t,
		a.selecting(hybrid, "_additional { id rerank(topN: 6) { score } again: rerank(topN: 6) { model } }"))
	assertScored(t, same, "match2", query, allBut()...)

	for text, message := range map[string]string{
		a.selecting(hybrid, `_additional { a: rerank(query: "one") { score } b: rerank(query: "two") { score } }`):           "can be reranked only once",
		a.selecting(hybrid, "_additional { id ...F }") + " fragment F on " + a.questions + "Additional { rerank { score } }": "not in a fragment",
	} {
		_, err := a.TryGet(t, text, nil)
		require.ErrorContains(t, err, message)
		assert.Regexp(t, "^"+module, err.Error(), "a GraphQL error, not a dump of the result")
	}

	hidden := a.Get(t, a.selecting(hybrid, "_additional { id rerank(topN: 2) @include(if: false) { score } }"))
	assert.Equal(t, same[:2].IDs(), hidden.IDs(), "a directive hides only the field")

	a.Do(t, http.MethodPost, "/v1/aliases", JSON{"alias": "Current", "class": a.questions})
	a.questions = "Current"
	assertScored(t, a.rerank(hybrid, ""), "match2", query, allBut()...)
	assertScored(t, a.Search(t, a.grpcHybrid()), "match2", query, allBut()...)
}

func TestBadArgumentsAreRefusedByName(t *testing.T) {
	a := filledArchive(t, nil)
	for arguments, message := range map[string]string{
		`property: "titel"`:      `no property "titel"; its text or text[] properties are: title, body, tags, topic`,
		`property: "views"`:      "views has type int, not text or text[]",
		`property: "bestAnswer"`: "not text or text[]",
		`query: ""`:              "the query is empty",
		`query: " \u200b "`:      "the query is empty",
		"topN: 0":                `"topN" is 0; it must be 1 or more`,
		"minScore: 1.5":          `"minScore" is 1.5; it must be from 0 to 1`,
		`exclude: ["12"]`:        `"exclude": "12" is not an object's id`,
		`model: "gpt"`:           `unknown model "gpt"; the models are cosine, `,
	} {
		assert.ErrorContains(t, a.refusal(hybrid, arguments), message, arguments)
	}
	assert.ErrorContains(t, a.refusal(`bm25: {query: "zzz"}`, `model: "gpt"`), `unknown model "gpt"`,
		"even without hits")
	assert.ErrorContains(t, a.refusal("limit: 3", ""), `give rerank a "query"`)

	request := a.grpcHybrid()
	request.Rerank = &pb.Rerank{Property: "titel"}
	_, err := a.SearchReply(t, request)
	assert.ErrorContains(t, err, "titel")

	assert.ErrorContains(t, a.refusal(hybrid+", group: {type: merge, force: 0.5}", ""), "use closest, or groupBy")

	assertScored(t, a.rerank(hybrid, ""), "match2", query, allBut()...)
}
