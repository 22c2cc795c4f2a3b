package archive_test

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/integration/rig"
)

func TestSearchPrintsTheDuplicateWithItsAnswer(t *testing.T) {
	c := sample(t)
	const query = "How can I reset my password?"
	for _, model := range []string{"cross-encoder", "match2"} {
		t.Run(model, func(t *testing.T) {
			hits := c.search(t, query, "--model", model, "--candidates", "15")
			require.Len(t, hits, 5)
			assert.True(t, slices.IsSortedFunc(hits, func(a, b hit) int { return cmp.Compare(b.Score, a.Score) }))
			assert.Equal(t, "4253", hits[0].ID)
			assert.Equal(t, model, hits[0].Model)
			assert.Contains(t, hits[0].Answer, "Choose Forgot password")

			printed := c.run(t, "search", query, "--model", model, "--candidates", "15", "--limit", "1").OK(t).Stdout
			assert.Regexp(t, `^[01]\.\d{3}  How do I reset my password\? \| I cannot remember it\.  `+
				`\(id 4253, likely duplicate\)\n.*Choose Forgot password`, printed)
		})
	}
	assert.Equal(t, "No similar question was found.\n",
		c.run(t, "search", "banana bread", "--min-score", "1").OK(t).Stdout)
	assert.Equal(t, "[]\n", c.run(t, "search", "banana bread", "--min-score", "1", "--json").OK(t).Stdout)
}

func TestSearchByIDLeavesThatQuestionOut(t *testing.T) {
	c := sample(t)
	const text = "How do I reset my password?\nI cannot remember it."
	byText := c.search(t, text, "--candidates", "11", "--limit", "11", "--no-rerank")
	require.Equal(t, "4253", byText[0].ID)
	assert.Empty(t, byText[0].Model)
	for _, args := range [][]string{{"--id", "4253"}, {"--id", byText[0].UUID}, {"--id", "4253", "--no-rerank"}} {
		ids := idsOf(c.search(t, append(args, "--candidates", "10", "--limit", "10")...))
		assert.Len(t, ids, 10, args)
		assert.NotContains(t, ids, "4253", args)
		assert.Subset(t, idsOf(byText), ids[:3], args)
	}
}

func TestSearchFailuresNameTheirCause(t *testing.T) {
	c := sample(t)
	requireFailure(t, c.run(t, "search", "--id", "99999"), 1, `no question in Question has the id "99999"`)
	requireFailure(t, c.run(t, "search", "job", "--model", "absent"), 1, "models are cosine, ")
	requireFailure(t, c.run(t, "dedupe", "--model", "absent"), 1, "models are cosine, ")
	requireFailure(t, c.run(t, "search", "job", "--id", "1"), 2, "either a question or --id")
}

func TestUsersTextStaysText(t *testing.T) {
	c := newCollection(t, "Odd")
	const id, text = `the "a" \ $b`, "Why \"}) { x } \\u12 $q \x1b[2J\n\t日本語 😀?"
	record, err := json.Marshal(rig.JSON{"id": id, "question": text, "answer": text})
	require.NoError(t, err)
	c.run(t, "import", file(t, "a.jsonl", string(record), `{"id": "the", "question": "Why not?"}`)).OK(t)

	hits := c.search(t, "--id", "the")
	require.Len(t, hits, 1)
	assert.Equal(t, []string{id, text, text}, []string{hits[0].ID, hits[0].Question, hits[0].Answer})
	assert.Equal(t, []string{"the"}, idsOf(c.search(t, "--id", id)))
	printed := c.run(t, "search", text).OK(t).Stdout
	assert.Contains(t, printed, `\u001b[2J`)
	assert.NotContains(t, printed, "\x1b")
}

func TestACollectionThatWasNotImported(t *testing.T) {
	c := newCollection(t, "Own")
	c.node.Do(t, http.MethodPost, "/v1/schema", rig.JSON{
		"class": "Own",
		"vectorConfig": rig.JSON{"meaning": rig.JSON{
			"vectorIndexType": "flat",
			"vectorizer":      rig.JSON{"text2vec-transformers": rig.JSON{"properties": []string{"subject"}}},
		}},
		"moduleConfig": rig.JSON{"reranker-match2": rig.JSON{
			"questionProperties": []string{"subject"}, "answer": "reply", "textFormat": "html", "topN": 1,
			"minScore": 1,
		}},
		"properties": []rig.JSON{rig.Property("subject", "text"), rig.Property("reply", "text")},
	})
	c.node.Put(t, "Own", "", map[string]rig.JSON{
		"car":   {"subject": "My <b>car</b> will not start", "reply": "<p>Charge the battery.</p>"},
		"auto":  {"subject": "Automobile engine is dead"},
		"blank": {"reply": "To nothing."},
	})
	hits := c.search(t, "--id", strings.ToUpper(rig.ID("auto")))
	car := slices.IndexFunc(hits, func(found hit) bool { return found.ID == rig.ID("car") })
	require.NotEqual(t, -1, car, "found by meaning, whatever the collection's minScore")
	assert.Equal(t, []string{"My car will not start", "Charge the battery."},
		[]string{hits[car].Question, hits[car].Answer})

	outcome := c.run(t, "dedupe", "--min-score", "0")
	requireFailure(t, outcome, 3, rig.ID("blank")+`": it has no text`)
	assert.Contains(t, outcome.Stdout, rig.ID("car"))
}

func TestTenantsThatShareTheirAnswers(t *testing.T) {
	c := newCollection(t, "Sharing").with("--tenant", "north")
	c.node.Do(t, http.MethodPost, "/v1/schema", rig.JSON{
		"class": "Shared", "vectorizer": "none",
		"properties": []rig.JSON{rig.Property("body", "text"), rig.Property("votes", "int")},
	})
	c.node.Do(t, http.MethodPost, "/v1/schema", rig.JSON{
		"class": "Sharing", "vectorizer": "none", "multiTenancyConfig": rig.JSON{"enabled": true},
		"moduleConfig": rig.JSON{"reranker-match2": rig.JSON{
			"questionProperties": []string{"title"}, "answer": "answers.body", "answerChoice": "highest",
			"answerOrderBy": "votes",
		}},
		"properties": []rig.JSON{rig.Property("title", "text"), rig.Property("answers", "Shared")},
	})
	c.node.Do(t, http.MethodPost, "/v1/schema/Sharing/tenants", []rig.JSON{{"name": "north"}})
	c.node.Put(t, "Shared", "", map[string]rig.JSON{
		"gone": {"body": "Deleted."}, "first": {"body": "Ask us.", "votes": 1},
		"best": {"body": "In Settings.", "votes": 9},
	})
	c.node.Put(t, "Sharing", "north", map[string]rig.JSON{
		"reset":  {"title": "Reset a password", "answers": rig.Links("Shared", "gone", "first", "best")},
		"forgot": {"title": "Forgotten password"},
	})
	c.node.Do(t, http.MethodDelete, "/v1/objects/Shared/"+rig.ID("gone"), nil)

	answers := func(args ...string) map[string]string {
		byQuestion := map[string]string{}
		for _, found := range c.search(t, args...) {
			byQuestion[found.Question] = found.Answer
		}
		return byQuestion
	}
	assert.Equal(t, map[string]string{"Reset a password": "In Settings.", "Forgotten password": ""},
		answers("password"))
	assert.Equal(t, map[string]string{"Reset a password": "In Settings.", "Forgotten password": ""},
		answers("password", "--no-rerank"))
	assert.Len(t, jsonLines[pair](t, c.run(t, "dedupe", "--min-score", "0").OK(t).Stdout), 1)
}
