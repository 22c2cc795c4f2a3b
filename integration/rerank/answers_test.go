package rerank_test

import (
	"fmt"
	"math"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/integration/rig"
)

func TestEditingOnlyTheAnswerChangesTheScore(t *testing.T) {
	const edited = "Whisk two eggs into the flour, and bake for an hour."
	check := func(t *testing.T, a archive) {
		before := a.rerank(hybrid, "").Scores()
		a.Do(t, http.MethodPatch, "/v1/objects/"+a.answers+"/"+rig.ID("nohup-answer"),
			JSON{"class": a.answers, "tenant": a.tenant, "properties": JSON{"body": edited}})
		after := scoreOf(t, "match2", query, entries["nohup"].title, edited)
		require.Greater(t, math.Abs(before[rig.ID("nohup")]-after), 100*tolerance)
		before[rig.ID("nohup")] = after
		assert.InDeltaMapValues(t, before, a.rerank(hybrid, "").Scores(), tolerance)
		assert.InDeltaMapValues(t, before, a.Search(t, a.grpcHybrid()).Scores(), tolerance)
	}
	t.Run("Single", func(t *testing.T) { check(t, filledArchive(t, nil)) })
	t.Run("Tenants", func(t *testing.T) {
		a := newArchive(t, rig.SharedNode(t).Client, nil, withTenants)
		one, other := a.as("one").fill(), a.as("other").fill()
		check(t, one)
		// The other tenant has the same ids.
		assertScored(t, other.rerank(hybrid, ""), "match2", query, allBut()...)
		assertScored(t, other.Search(t, other.grpcHybrid()), "match2", query, allBut()...)
	})
}

func TestAMissingEmptyOrDanglingAnswerLeavesTheQuestion(t *testing.T) {
	a := filledArchive(t, nil)
	a.Put(t, a.questions, "", map[string]JSON{"kill": {"title": entries["kill"].title}})
	a.Put(t, a.answers, "", map[string]JSON{"cron-answer": {"body": " \n"}, "shoes-answer": {}})
	a.Do(t, http.MethodDelete, "/v1/objects/"+a.answers+"/"+rig.ID("logout-answer"), nil)

	counted := metric(t, "match2_missing_answers_total")
	hits := map[string]rig.Hit{}
	for _, hit := range a.rerank(hybrid, "") {
		hits[hit.ID] = hit
	}
	assert.EqualValues(t, 4, metric(t, "match2_missing_answers_total")-counted)
	for _, name := range []string{"kill", "cron", "shoes", "logout"} {
		hit := hits[rig.ID(name)]
		assert.InDelta(t, scoreOf(t, "match2", query, entries[name].title, ""), hit.Score, tolerance, name)
		assert.False(t, hit.AnswerUsed, name)
		assert.Empty(t, hit.AnswerID, name)
	}
	assert.True(t, hits[rig.ID("nohup")].AnswerUsed)
	assert.Equal(t, rig.ID("nohup-answer"), hits[rig.ID("nohup")].AnswerID)
}

func TestAnAnswerThatCannotBeReadIsAnError(t *testing.T) {
	a := newArchive(t, rig.SharedNode(t).Client, nil, withTenants).as("one").fill()
	a.Do(t, http.MethodPut, "/v1/schema/"+a.answers+"/tenants", []JSON{{"name": "one", "activityStatus": "INACTIVE"}})
	err := a.refusal(hybrid, "")
	assert.ErrorContains(t, err, "could not read the answers")
	assert.ErrorContains(t, err, "not active")
}

func TestSelectingTheAnswerChangesNoScore(t *testing.T) {
	a := filledArchive(t, nil)
	hits := a.Get(t, a.selecting(hybrid,
		fmt.Sprintf("bestAnswer { ... on %s { votes _additional { id } } } _additional { id rerank { score } }",
			a.answers)))
	assertScored(t, hits, "match2", query, allBut()...)
	assert.Contains(t, string(hits[0].Raw), `"votes"`)
}

func TestABeaconMayNameItsCollectionInAnyCase(t *testing.T) {
	a := filledArchive(t, nil)
	lowered := strings.ToLower(a.answers[:1]) + a.answers[1:]
	a.Put(t, a.questions, "",
		map[string]JSON{"kill": {"title": entries["kill"].title, "bestAnswer": rig.Links(lowered, "kill-answer")}})
	assertScored(t, a.rerank(hybrid, ""), "match2", query, allBut()...)
}

func TestLongAndEmptyTextsAreScored(t *testing.T) {
	a := newArchive(t, rig.SharedNode(t).Client, nil, withoutVectors)
	long := strings.Repeat("use nohup ", 100)
	a.Put(t, a.answers, "", map[string]JSON{"long": {"body": long + strings.Repeat("é", 1<<20)}})
	a.Put(t, a.questions, "", map[string]JSON{
		"long": {"title": long + "and more", "bestAnswer": rig.Links(a.answers, "long")}, "untitled": {"views": 1},
	})
	scores := a.rerank("limit: 5", withQuery).Scores()
	assert.InDelta(t, scoreOf(t, "match2", query, long, long), scores[rig.ID("long")], tolerance)
	assert.InDelta(t, scoreOf(t, "match2", query, "", ""), scores[rig.ID("untitled")], tolerance)
}

func TestASettingPicksAmongSeveralAnswers(t *testing.T) {
	a := newArchive(t, rig.SharedNode(t).Client, nil, withoutVectors)
	title := entries["nohup"].title
	a.Put(t, a.answers, "", map[string]JSON{
		"empty": {"body": "", "votes": 99},
		"shoes": {"body": entries["shoes"].answer},
		"nohup": {"body": entries["nohup"].answer, "votes": -1, "accepted": false},
		"cron":  {"body": entries["cron"].answer, "votes": 7},
		"kill":  {"body": entries["kill"].answer, "votes": 3, "accepted": true},
	})
	a.Put(t, a.questions, "", map[string]JSON{
		"q": {"title": title, "bestAnswer": rig.Links(a.answers, "empty", "shoes", "nohup", "cron", "kill")},
	})
	bestOf := func(names ...string) (best string) {
		top := -1.0
		for _, name := range names {
			if score := scoreOf(t, "match2", query, title, entries[name].answer); score > top {
				top, best = score, name
			}
		}
		return best
	}
	for _, c := range []struct {
		settings JSON
		chosen   string
	}{
		{JSON{"answerChoice": "first"}, "shoes"},
		{JSON{"answerChoice": "highest", "answerOrderBy": "votes"}, "cron"},
		{JSON{"answerChoice": "highest", "answerOrderBy": "accepted"}, "kill"},
		{JSON{"answerChoice": "best", "answerOrderBy": "votes", "answerLimit": 2}, bestOf("cron", "kill")},
		{JSON{"answerChoice": "best", "answerOrderBy": "votes", "answerLimit": 3}, "nohup"},
	} {
		a.configure(c.settings)
		hit := a.rerank("limit: 1", withQuery)[0]
		assert.Equal(t, rig.ID(c.chosen), hit.AnswerID, c.settings)
		assert.InDelta(t, scoreOf(t, "match2", query, title, entries[c.chosen].answer), hit.Score,
			tolerance, c.settings)
	}
}

func TestAReferenceMayPointIntoSeveralCollections(t *testing.T) {
	node := rig.SharedNode(t)
	node.Do(t, http.MethodPost, "/v1/schema",
		JSON{"class": "Article", "properties": []JSON{rig.Property("body", "text")}})
	node.Do(t, http.MethodPost, "/v1/schema", JSON{"class": "Video", "properties": []JSON{rig.Property("url", "text")}})
	a := filledArchive(t, nil, func(questions, answers JSON) {
		questions["properties"].([]JSON)[5] = rig.Property("bestAnswer", answers["class"].(string), "Article", "Video")
	})
	// The article has the id of another question's answer.
	a.Put(t, "Article", "", map[string]JSON{"cron-answer": {"body": entries["kill"].answer}})
	a.Put(t, "Video", "", map[string]JSON{"clip": {"url": "clip.mp4"}})
	a.Put(t, a.questions, "", map[string]JSON{"kill": {
		"title":      entries["kill"].title,
		"bestAnswer": append(rig.Links("Video", "clip"), rig.Links("Article", "cron-answer")...),
	}})
	assertScored(t, a.rerank(hybrid, ""), "match2", query, allBut()...)
	selected := a.selecting(hybrid, "bestAnswer { ... on Video { url } } _additional { id rerank { score } }")
	assertScored(t, a.Get(t, selected), "match2", query, allBut()...)
}

func TestTenantsMayLinkToSharedAnswers(t *testing.T) {
	a := newArchive(t, rig.SharedNode(t).Client, nil, func(questions, _ JSON) { multiTenant(questions) })
	for name, e := range entries {
		a.Put(t, a.answers, "", map[string]JSON{name + "-answer": {"body": e.answer}})
	}
	a = a.as("one").fillQuestions()
	assertScored(t, a.rerank(hybrid, ""), "match2", query, allBut()...)
	assertScored(t, a.Search(t, a.grpcHybrid()), "match2", query, allBut()...)
}
