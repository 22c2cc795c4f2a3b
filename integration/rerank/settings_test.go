package rerank_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	pb "github.com/weaviate/weaviate/grpc/generated/protocol/v1"

	"match2/integration/rig"
)

func TestWhereQuestionAndAnswerComeFrom(t *testing.T) {
	a := newArchive(t, rig.SharedNode(t).Client, nil, withoutVectors)
	a.Put(t, a.answers, "", map[string]JSON{"a": {"body": "<p>Use <code>nohup</code> &amp; log out.</p>"}})
	a.Put(t, a.questions, "", map[string]JSON{"q": {
		"title": "Script dies", "body": "<p>It ends with <b>SSH</b>.</p><script>track()</script>",
		"tags": []string{"bash", "ssh"}, "topic": "Try tmux.", "bestAnswer": rig.Links(a.answers, "a"),
	}})
	for _, c := range []struct {
		settings                   JSON
		property, question, answer string
	}{
		{JSON{"answer": "none"}, "title", "Script dies", ""},
		{JSON{"answer": "topic"}, "title", "Script dies", "Try tmux."},
		{JSON{"answer": "topic"}, "tags", "bash\nssh", "Try tmux."},
		{JSON{"answer": "none", "questionProperties": []string{"title", "tags"}}, "tags", "Script dies\nbash\nssh", ""},
		{JSON{
			"questionProperties": []string{"title", "body"}, "textFormat": "html",
		}, "title", "Script dies\nIt ends with SSH.", "Use nohup & log out."},
	} {
		a.configure(c.settings)
		expected := scoreOf(t, "match2", query, c.question, c.answer)
		hit := a.rerank("limit: 1", withQuery+`, property: "`+c.property+`"`)[0]
		assert.InDelta(t, expected, hit.Score, tolerance, c)
		assert.Equal(t, c.answer != "", hit.AnswerUsed, c)
		hit = a.Search(t, a.grpc(&pb.SearchRequest{Rerank: &pb.Rerank{Property: c.property, Query: new(query)}}))[0]
		assert.InDelta(t, expected, hit.Score, tolerance, c)
	}
}

func TestWrongSettingsAreRefusedOnCreateAndUpdate(t *testing.T) {
	a := filledArchive(t, nil, withoutVectors)
	for message, settings := range map[string]JSON{
		`no property \"titel\"`:                   {"questionProperties": []string{"titel"}},
		"has type int, not text or text[]":        {"questionProperties": []string{"views"}},
		`no property \"text\"`:                    {"answer": "bestAnswer.text"},
		"has type text, not reference":            {"answer": "title.body"},
		"not int, number or boolean":              {"answerChoice": "highest", "answerOrderBy": "body"},
		"it must be one of first, highest, best":  {"answerChoice": "newest"},
		"it must be a number from 0 to 1":         {"minScore": 50},
		"it must be a whole number of 1 or more":  {"topN": 2.5},
		`unknown setting \"anwser\"`:              {"anwser": "none"},
		"the models are cosine, ":                 {"model": "gpt"},
		"two or more arms of different names, an": {"experiment": JSON{"name": "e", "arms": []JSON{}}},
	} {
		definition := rig.Decode[JSON](t, a.Do(t, http.MethodGet, "/v1/schema/"+a.questions, nil))
		definition["class"], definition["moduleConfig"] = "NeverCreated", JSON{module: withDefaults(settings)}
		status, reply := a.Try(t, http.MethodPost, "/v1/schema", definition)
		assert.Equal(t, http.StatusUnprocessableEntity, status, message)
		assert.Contains(t, reply, message)

		status, reply = a.Configure(t, a.questions, module, withDefaults(settings))
		assert.Equal(t, http.StatusUnprocessableEntity, status, message)
		assert.Contains(t, reply, message)
	}
	assertScored(t, a.rerank("limit: 10", withQuery), "match2", query, allBut()...)
}

func TestTheReferenceMayBeAddedLater(t *testing.T) {
	a := newArchive(t, rig.SharedNode(t).Client, nil, func(questions, _ JSON) {
		questions["properties"] = questions["properties"].([]JSON)[:5]
	})
	assert.ErrorContains(t, a.refusal(hybrid, ""), "bestAnswer does not exist yet; add it")
	a.Do(t, http.MethodPost, "/v1/schema/"+a.questions+"/properties", rig.Property("bestAnswer", a.answers))
	assertScored(t, a.fill().rerank(hybrid, ""), "match2", query, allBut()...)
}

func TestACollectionWithoutSettingsNeedsAProperty(t *testing.T) {
	a := filledArchive(t, nil, func(questions, _ JSON) { delete(questions, "moduleConfig") })
	require.ErrorContains(t, a.refusal(hybrid, ""), `give rerank a "property"`)
	scores := a.rerank(hybrid, `property: "title"`).Scores()
	assert.InDelta(t, scoreOf(t, "match2", query, entries["kill"].title, ""), scores[rig.ID("kill")], tolerance)
}
