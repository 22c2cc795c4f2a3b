package operate_test

import (
	"net/http"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/integration/rig"
	"match2/internal/demo/localnode"
	"match2/internal/weaviate"
	"match2/internal/weaviate/follow"
	"match2/tools/testenv"
)

const sameScore = 1e-4

func (a archive) followFlags(settings ...string) []string {
	return append([]string{"--url", a.Address, "--api-key", a.key, "--collection", a.name}, settings...)
}

func (a archive) awaitSweep(t *testing.T, service *localnode.Service) {
	t.Helper()
	a.run(t, "warm", "--replica", service.URL()).OK(t)
}

// startFollower returns a service that has swept the archive.
func (a archive) startFollower(t *testing.T, settings ...string) *localnode.Service {
	t.Helper()
	service := &localnode.Service{
		Binary: testenv.Built(t, rig.Match2Binary), Folder: t.TempDir(), Flags: a.followFlags(settings...),
	}
	require.NoError(t, service.Start(t.Context()))
	t.Cleanup(func() { service.Kill() })
	a.awaitSweep(t, service)
	return service
}

// followed has reranker-cohere ask a follower of its own. TestFromStockToOursAndBack uses reranker-transformers.
func (a archive) followed(t *testing.T, settings ...string) *localnode.Service {
	t.Helper()
	service := a.startFollower(t, settings...)
	a.run(t, "enable", "--reranker", "reranker-cohere", "--set", "baseURL="+service.URL()).OK(t)
	return service
}

func TestTheServiceFollowsAStockWeaviate(t *testing.T) {
	inProcess := newArchive(t, ours(t), "Same", nil).fill(t, nil)
	inProcess.run(t, "enable", textFlags...).OK(t)
	a := newArchive(t, stock(t), "Same", nil).fill(t, nil)
	objects := a.objects(t)
	service := a.followed(t, textFlags...)
	require.InDeltaMapValues(t, inProcess.rerank(t, "title"), a.rerank(t, "title"), sameScore)
	assert.Equal(t, objects, a.objects(t))
	assert.EqualValues(t, 1, rig.Metric(t, service.URL()+"/metrics", "match2_texts_total", `source="encoder"`),
		"the query")

	score := func(document any) string {
		return rig.Client{Address: service.URL()}.Do(t, http.MethodPost, "/v1/rerank",
			rig.JSON{"query": query, "documents": []any{document}})
	}
	assert.Contains(t, score(titles["nohup"]), `"answer_used":true`)
	assert.NotContains(t, score(titles["nohup"]), "tmux", "no part of the answer is handed out")
	assert.Contains(t, score("Not in the collection"), `"answer_used":false`)
	assert.Contains(t, score(rig.JSON{"question": titles["nohup"]}), `"answer_used":false`)
	assert.Contains(t, score(`{"match2":1,"question":"Why?","answers":["So."]}`), `"answer_used":true`)

	for _, a := range []archive{inProcess, a} {
		a.Put(t, a.name, "", map[string]rig.JSON{"new": {"title": query}})
		a.answers().edit(t, "commit", rig.JSON{"body": "Use git revert."})
		a.Do(t, http.MethodDelete, "/v1/objects/SameAnswer/"+rig.ID("nohup"), nil)
	}
	want := inProcess.rerank(t, "title")
	require.InDeltaMapValues(t, want, a.rerank(t, "title"), sameScore, "an edited or deleted answer needs no sweep")

	service.Stop()
	require.NoError(t, service.Start(t.Context()))
	require.InDeltaMapValues(t, want, a.rerank(t, "title"), sameScore, "nor does a restart")
	a.awaitSweep(t, service)

	// Started without a collection, it erases what it had stored for one.
	store := rig.Store(filepath.Join(service.Folder, "store", "*"))
	pieces := store.Pieces(t)
	require.NotEmpty(t, pieces)
	service.Stop()
	service.Flags = nil
	require.NoError(t, service.Start(t.Context()))
	requireFailure(t, a.run(t, "warm", "--replica", service.URL()), 1, "does not follow Same")
	assert.Zero(t, store.Holds(t, pieces))
}

func TestAQueryNeedsNoSweepToFindItsAnswers(t *testing.T) {
	c := stock(t)
	client, err := weaviate.New(weaviate.Config{URL: c.Address, APIKey: c.key})
	require.NoError(t, err)
	follower, err := follow.New(t.Context(), client, "Unswept",
		map[string]any{"questionProperties": []string{"title"}, "answer": "bestAnswer.body"})
	require.NoError(t, err)
	answersOf := func(title string) (texts []string) {
		found, err := follower.Lookup(t.Context(), []string{title})
		require.NoError(t, err)
		for _, question := range found[title] {
			texts = append(texts, question.Answers...)
		}
		return texts
	}
	assert.Empty(t, answersOf(titles["nohup"]), "the collection does not exist yet")
	newArchive(t, c, "Unswept", nil).fill(t, nil)
	assert.Equal(t, []string{answers["nohup"]}, answersOf(titles["nohup"]))
}

func TestQuestionsWithOneTextShareTheirBestScore(t *testing.T) {
	build := func(c cluster) archive {
		a := newArchive(t, c, "Twins", nil).fill(t, nil)
		for _, twin := range []string{"commit", "open"} {
			a.edit(t, twin, rig.JSON{"title": titles["nohup"], "body": "It is about " + twin + "."})
		}
		a.edit(t, "nohup", rig.JSON{"body": "The parcel never arrived."})
		return a
	}
	inProcess, a := build(ours(t)), build(stock(t))
	flags := []string{"--question-property", "title,body", "--set", "titleAlone=false", "--answer", "bestAnswer.body"}
	inProcess.run(t, "enable", flags...).OK(t)
	a.followed(t, flags...)
	own, shared := inProcess.rerank(t, "title"), a.rerank(t, "title")
	best := max(own[rig.ID("nohup")], own[rig.ID("commit")], own[rig.ID("open")])
	for _, twin := range []string{"nohup", "commit", "open"} {
		assert.InDelta(t, best, shared[rig.ID(twin)], sameScore, "%s is not scored by its title alone", twin)
	}
}

func TestStockChoosesAmongAnswersAsTheModuleDoes(t *testing.T) {
	// The questions link to two collections of answers, in an order that mixes them.
	build := func(c cluster) archive {
		c.Do(t, http.MethodPost, "/v1/schema",
			rig.JSON{"class": "MixedShared", "properties": []rig.JSON{rig.Property("body", "text")}})
		a := newArchive(t, c, "Mixed", rig.JSON{"properties": []rig.JSON{
			rig.Property("title", "text"), rig.Property("body", "text"), rig.Property("replies", "MixedAnswer",
				"MixedShared"),
		}})
		a.Put(t, "MixedShared", "", map[string]rig.JSON{"shared": {"body": "<p>Use a systemd unit.</p>"}})
		a.Put(t, "MixedAnswer", "", map[string]rig.JSON{
			"low": {"body": "<p>Reboot &amp; pray.</p>", "votes": 1}, "high": {"body": answers["nohup"], "votes": 9},
			"gone": {"body": "x"},
		})
		a.Put(t, a.name, "", map[string]rig.JSON{
			"nohup": {
				"title": " <b>" + titles["nohup"], "body": "It ends at logout.",
				"replies": append(rig.Links("MixedShared", "shared"),
					rig.Links("MixedAnswer", "gone", "low", "high")...),
			},
			"open": {"title": titles["open"], "replies": rig.Links("MixedAnswer", "gone")},
		})
		a.Do(t, http.MethodDelete, "/v1/objects/MixedAnswer/"+rig.ID("gone"), nil)
		return a
	}
	inProcess, a := build(ours(t)), build(stock(t))
	flags := []string{"--question-property", "title,body", "--answer", "replies.body", "--set", "textFormat=html"}
	for _, choice := range [][]string{
		{"--set", "answerChoice=best", "--set", "answerLimit=2"},
		{"--set", "answerChoice=highest", "--set", "answerOrderBy=votes", "--set", "answerLimit=null"},
	} {
		inProcess.run(t, "enable", slices.Concat(flags, choice)...).OK(t)
		a.followed(t, slices.Concat(flags, choice)...)
		require.InDeltaMapValues(t, inProcess.rerank(t, "title"), a.rerank(t, "title"), sameScore, choice)
	}
}

func TestTheServiceRefusesWhatItCannotFollow(t *testing.T) {
	tenants, plain := newArchive(t, stock(t), "Shared", nil, "acme"), newArchive(t, stock(t), "Unfit", nil)
	requireFailure(t, tenants.run(t, "serve", textFlags...), 1, "has tenants")
	requireFailure(t, tenants.run(t, "serve", "--tenant", "acme"), 2, "sends no tenant")
	requireFailure(t, plain.run(t, "serve"), 1, "--question-property")
	requireFailure(t, plain.run(t, "serve", "--question-property", "titel", "--answer", "none"), 1, "titel")
	requireFailure(t, plain.match2(t, "serve", ""), 2, "needs --collection")
	requireFailure(t, plain.run(t, "warm"), 1, "--replica")
}
