package operate_test

import (
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"match2/integration/rig"
	"match2/internal/weaviate/doctor"
)

const module = "reranker-match2"

func (a archive) moduleConfig(t *testing.T) rig.JSON {
	t.Helper()
	config, _ := a.definition(t)["moduleConfig"].(rig.JSON)
	return config
}

// linkBack has answers link to questions by a new reference, given as the question's name by the answer's.
func (a archive) linkBack(t *testing.T, questionOf map[string]string) {
	t.Helper()
	// It may exist.
	a.Try(t, http.MethodPost, "/v1/schema/"+a.name+"Answer/properties", rig.Property("question", a.name))
	bodies := map[string]rig.JSON{}
	for answer, question := range questionOf {
		bodies[answer] = rig.JSON{"body": "Try " + answer + a.tenant, "votes": len(answer),
			"question": rig.Links(a.name, question, question)}
	}
	a.Put(t, a.name+"Answer", a.tenant, bodies)
}

func TestEnableChangesOnlyTheGivenSettings(t *testing.T) {
	a := newArchive(t, ours(t), "Enabled", rig.JSON{"vectorizer": vectorizer, "description": "Ours"}).fill(t, nil)
	definition, objects, alone := a.definition(t), a.objects(t), a.rerank(t, "title")
	require.Contains(t, a.run(t, "enable", append(textFlags, "--dry-run")...).OK(t).Stdout, "Would set")
	require.Equal(t, definition, a.definition(t))

	a.run(t, "enable", textFlags...).OK(t)
	require.NotEqual(t, alone[rig.ID("nohup")], a.rerank(t, "title")[rig.ID("nohup")])
	a.run(t, "enable", "--set", "topN=2").OK(t)
	require.Equal(t, rig.JSON{"questionProperties": []any{"title"}, "answer": "bestAnswer.body", "topN": 2.0},
		a.moduleConfig(t)[module])
	require.Len(t, a.rerank(t, "title"), 2)

	require.Contains(t, a.run(t, "enable", "--undo").OK(t).Stdout, "cannot remove the module's name")
	require.InDeltaMapValues(t, alone, a.rerank(t, "title"), sameScore)
	definition["moduleConfig"].(rig.JSON)[module] = rig.JSON{}
	require.Equal(t, definition, a.definition(t))
	require.Equal(t, objects, a.objects(t))
}

func TestEnableLinksQuestionsToTheirAnswers(t *testing.T) {
	named := vectorLayouts[2]
	a := newArchive(t, ours(t), "Linked", named.definition, "acme", "bolt", "cold")
	acme, bolt := a.in("acme").fill(t, named.own), a.in("bolt").fill(t, named.own)
	acme.linkBack(t, map[string]string{"tmux": "open", "screen": "open"})
	bolt.linkBack(t, map[string]string{"tmux": "commit"})
	a.in("cold").setStatus(t, "INACTIVE")
	objects := acme.objectsWithout(t, "replies")
	flags := []string{
		"--question-property", "title", "--answer", "replies.body", "--link-from", "LinkedAnswer.question",
		"--set", "answerChoice=highest", "--set", "answerOrderBy=votes",
	}
	require.Contains(t, a.run(t, "enable", append(flags, "--dry-run")...).Stdout, "Would add 3 links")

	outcome := a.run(t, "enable", flags...)
	requireFailure(t, outcome, 3, "the tenant cold of Linked is not active")
	require.Contains(t, outcome.Stdout, "Added 3 links")
	require.Equal(t, objects, acme.objectsWithout(t, "replies"))
	used := map[string]string{}
	for _, hit := range acme.Get(t, acme.search("limit: 9", `rerank(query: "logout") { answerId }`)) {
		if hit.AnswerID != "" {
			used[hit.ID] = hit.AnswerID
		}
	}
	require.Equal(t, map[string]string{rig.ID("open"): rig.ID("screen")}, used)

	acme.linkBack(t, map[string]string{"disown": "open"})
	require.Contains(t, a.run(t, "enable", "--link-from", "LinkedAnswer.question", "--tenant", "acme").OK(t).Stdout,
		"Added 1 link ")
	require.Len(t, acme.value(t, "open", "replies"), 3)
	require.Len(t, bolt.value(t, "commit", "replies"), 1)

	acme.linkBack(t, map[string]string{"tmux": "nohup"})
	moved := a.run(t, "enable", "--link-from", "LinkedAnswer.question", "--tenant", "acme").OK(t)
	require.Contains(t, moved.Stdout, "Removed 1 link ")
	require.Len(t, acme.value(t, "open", "replies"), 2)
	require.Len(t, acme.value(t, "nohup", "replies"), 1)
}

func TestLinkingLeavesTheOperatorsOwnReferenceAlone(t *testing.T) {
	a := newArchive(t, ours(t), "Curated", nil).fill(t, nil)
	a.linkBack(t, map[string]string{"reboot": "nohup"})
	a.run(t, "enable", textFlags...).OK(t)
	objects := a.objects(t)
	requireFailure(t, a.run(t, "enable", "--link-from", "CuratedAnswer.question"), 1,
		"Curated.bestAnswer was not made by")
	require.Equal(t, objects, a.objects(t))

	a.run(t, "enable", "--link-from", "CuratedAnswer.question", "--link-existing").OK(t)
	require.Len(t, a.value(t, "nohup", "bestAnswer"), 2)
}

func TestEnableBesideARerankerThatIsOff(t *testing.T) {
	a := newArchive(t, ours(t), "Off", rig.JSON{"moduleConfig": rig.JSON{"reranker-cohere": rig.JSON{"model": "old"}}}).
		fill(t, nil)
	a.run(t, "enable", textFlags...).OK(t)
	a.doctor(t, a.name).has(t, doctor.Warning, "rerankers", "also names reranker-cohere")
	a.run(t, "enable", "--undo").OK(t)
	require.Equal(t, rig.JSON{"model": "old"}, a.moduleConfig(t)["reranker-cohere"])
}

func TestEnableWaitsUntilEveryNodeRunsOneBuild(t *testing.T) {
	a := newArchive(t, ours(t), "Rolling", nil)
	definition := a.definition(t)
	mixed := a.answering(t, "/v1/nodes", http.StatusOK, `{"nodes": [
		{"name": "n1", "version": "1.39.0", "gitHash": "unknown"}, {"name": "down"},
		{"name": "n3", "version": "1.39.0", "gitHash": "5f2c1ab"}]}`)
	requireFailure(t, mixed.match2(t, "enable", a.name, textFlags...), 1, "n1 and n3 run different builds")
	mixed.doctor(t, a.name).has(t, doctor.Warning, "nodes", "n1 and n3 run different builds")
	require.Equal(t, definition, a.definition(t))
}

func TestUndoBringsBackAnotherRerankersSettings(t *testing.T) {
	settings := rig.JSON{"reranker-cohere": rig.JSON{"baseURL": rig.SharedService(t).URL(), "model": "cross-encoder"}}
	a := newArchive(t, stock(t), "Swapped", rig.JSON{"moduleConfig": settings, "description": "Ours\nalone"})
	definition := a.definition(t)
	require.Contains(t, a.run(t, "enable", "--reranker", "reranker-transformers").OK(t).Stdout,
		"It replaces reranker-cohere")
	a.run(t, "enable", "--reranker", "reranker-transformers").OK(t)
	for _, flags := range [][]string{nil, {"--set", "model=match2"}, {"--set", "baseURL="}, {"--dry-run"}} {
		refused := a.run(t, "enable", append(flags, "--reranker", "reranker-cohere")...)
		require.NotZero(t, refused.Code, flags)
		require.Contains(t, refused.Stderr, "baseURL", flags)
	}
	require.NotContains(t, a.moduleConfig(t), "reranker-cohere")
	a.run(t, "enable", "--undo").OK(t)
	require.Equal(t, definition, a.definition(t))
	requireFailure(t, a.run(t, "enable", "--undo"), 1, "nothing to undo")
	requireFailure(t, a.run(t, "enable", textFlags...), 1, "keep stock Weaviate and let match2 serve follow")
}

func TestEnableRefusesMistakesBeforeChangingAnything(t *testing.T) {
	a := newArchive(t, ours(t), "Refused", nil).fill(t, nil)
	a.linkBack(t, map[string]string{"tmux": "open"})
	definition := a.definition(t)
	linking := []string{"--question-property", "title", "--answer", "replies.body", "--link-from",
		"RefusedAnswer.question"}
	for cause, flags := range map[string][]string{
		`unknown setting "topn"`:              {"--set", "topn=3"},
		`unknown model "absent"`:              {"--set", "model=absent"},
		`no property "bdy"`:                   {"--answer", "replies.bdy"},
		`no collection "Absent"`:              {"--link-from", "Absent.question"},
		`no reference "body"`:                 {"--link-from", "RefusedAnswer.body"},
		"is not a reference to RefusedAnswer": {"--answer", "views.body"},
		`--answer is "title"`:                 {"--answer", "title"},
		"has no tenants":                      {"--tenant", "acme"},
	} {
		requireFailure(t, a.run(t, "enable", slices.Concat(linking, flags)...), 1, cause)
	}
	requireFailure(t, a.run(t, "enable"), 1, "match2 doctor --collection Refused")
	requireFailure(t, a.run(t, "enable", "--answer", "replies.body", "--question-property", "title"), 1,
		"Refused.replies does not exist")
	requireFailure(t, a.run(t, "enable", "--reranker", "reranker-typo"), 1, "add it to ENABLE_MODULES")
	requireFailure(t, a.run(t, "enable", "--link-only"), 2, "needs --link-from")
	requireFailure(t, a.run(t, "enable", "--link-existing"), 2, "needs --link-from")
	requireFailure(t, a.run(t, "enable", "--tenant", "acme"), 2, "all of a collection's tenants")
	require.Equal(t, definition, a.definition(t))
}
