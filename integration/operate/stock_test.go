package operate_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"match2/integration/rig"
)

const sameScore = 1e-4

// stockRerankers returns the flags of match2 enable that point each stock reranker at our service.
func stockRerankers(t *testing.T) [][]string {
	return [][]string{
		{"--reranker", "reranker-transformers"},
		{"--reranker", "reranker-cohere", "--set", "baseURL=" + rig.SharedService(t).URL()},
	}
}

func TestStockRerankersGiveTheModulesScores(t *testing.T) {
	inProcess := newArchive(t, ours(t), "Same", nil).fill(t, nil)
	inProcess.run(t, "enable", textFlags...).OK(t)
	want := inProcess.rerank(t, "title")

	a := newArchive(t, stock(t), "Same", nil).fill(t, nil)
	a.run(t, "combine", textFlags...).OK(t)
	for _, flags := range stockRerankers(t) {
		a.run(t, "enable", flags...).OK(t)
		require.InDeltaMapValues(t, want, a.rerank(t, combined), sameScore, flags[1])
		require.NotEqual(t, a.rerank(t, combined)[rig.ID("nohup")], a.rerank(t, "title")[rig.ID("nohup")], "the answer must count")
	}
	a.Put(t, a.name, "", map[string]rig.JSON{"new": {"title": query}})
	require.Len(t, a.rerank(t, combined), len(titles)+1, "a question that is not combined yet must not fail the query")
}

func TestStockChoosesAmongAnswersAsTheModuleDoes(t *testing.T) {
	// A tenant's questions link to their own answers and to shared ones, in an order that mixes the two.
	build := func(c cluster) archive {
		c.Do(t, http.MethodPost, "/v1/schema", rig.JSON{"class": "MixedShared", "properties": []rig.JSON{rig.Property("body", "text")}})
		a := newArchive(t, c, "Mixed", rig.JSON{"properties": []rig.JSON{
			rig.Property("title", "text"), rig.Property("replies", "MixedAnswer", "MixedShared"),
		}}, "acme").in("acme")
		a.Put(t, "MixedShared", "", map[string]rig.JSON{"shared": {"body": "<p>Use a systemd unit.</p>"}})
		a.Put(t, "MixedAnswer", a.tenant, map[string]rig.JSON{
			"low": {"body": "<p>Reboot &amp; pray.</p>", "votes": 1}, "high": {"body": answers["nohup"], "votes": 9}, "gone": {"body": "x"},
		})
		a.Put(t, a.name, a.tenant, map[string]rig.JSON{
			"nohup": {"title": titles["nohup"], "replies": append(rig.Links("MixedShared", "shared"), rig.Links("MixedAnswer", "gone", "low", "high")...)},
			"open":  {"title": titles["open"], "replies": rig.Links("MixedAnswer", "gone")},
		})
		a.Do(t, http.MethodDelete, "/v1/objects/MixedAnswer/"+rig.ID("gone")+"?tenant=acme", nil)
		return a
	}
	inProcess, a := build(ours(t)), build(stock(t))
	a.run(t, "enable", stockRerankers(t)[0]...).OK(t)
	for _, step := range []struct {
		flags   []string
		answers string
	}{
		{[]string{"--question-property", "title", "--answer", "replies.body", "--set", "textFormat=html"}, `["Use a systemd unit."]`},
		{[]string{"--set", "answerChoice=best", "--set", "answerLimit=2"}, `["Use a systemd unit.","Reboot & pray."]`},
		{[]string{"--set", "answerChoice=highest", "--set", "answerOrderBy=votes", "--set", "answerLimit=null"}, `["` + answers["nohup"] + `"]`},
	} {
		inProcess.run(t, "enable", step.flags...).OK(t)
		a.run(t, "combine", step.flags...).OK(t)
		require.Contains(t, a.value(t, "nohup", combined), step.answers)
		require.InDeltaMapValues(t, inProcess.rerank(t, "title"), a.rerank(t, combined), sameScore, step.flags)
	}
}
