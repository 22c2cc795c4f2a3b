package schema_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/weaviate/weaviate/entities/models"

	"match2/schema"
)

func settingsOf(t *testing.T, text string) (schema.Settings, error) {
	var class models.Class
	require.NoError(t, json.Unmarshal([]byte(`{"moduleConfig": {"reranker-match2": `+text+`}}`), &class))
	return schema.SettingsOf(&class)
}

// Collections keep this form, so every later release must read it.
func TestVersion1(t *testing.T) {
	settings, err := settingsOf(t, `{"version": 1, "questionProperties": ["title", "body"], "answer": "answers.body",
		"answerChoice": "best", "answerOrderBy": "votes", "answerLimit": 2, "textFormat": "html", "topN": 10,
		"minScore": 0.5, "model": "a", "shadowModel": "b", "timeoutMs": 800, "onFailure": "searchOrder",
		"experiment": {"name": "e",
			"arms": [{"name": "x", "model": "a", "weight": 3}, {"name": "y", "model": "b"}]}}`)
	require.NoError(t, err)
	assert.Equal(t, []float64{0.75, 0.25}, settings.Experiment.Shares())
	settings.Experiment = nil
	assert.Equal(t, schema.Settings{
		QuestionProperties: []string{"title", "body"}, Answer: schema.AnswerPath{Reference: "answers",
			Property: "body"},
		AnswerChoice: "best", AnswerOrderBy: "votes", AnswerLimit: 2, TextFormat: "html", TopN: 10, MinScore: 0.5,
		Model: "a", ShadowModel: "b", TimeoutMs: 800, OnFailure: "searchOrder",
	}, settings)
}

func TestSettingsOfTheWrongForm(t *testing.T) {
	const arms = `{"experiment": {"name": "e", "arms": [{"name": "x", "model": "a"}, `
	const weighted = `{"experiment": {"name": "e", "arms": [
		{"name": "x", "model": "a", "weight": %[1]s}, {"name": "y", "model": "b", "weight": %[1]s}]}}`
	for _, c := range [][2]string{
		{`true`, "must be a JSON object"},
		{`{"version": 2}`, `"version" is 2; it must be 1`},
		{`{"questionProperties": "title"}`, "a list of text properties"},
		{`{"answer": "a.b.c"}`, `"reference.property"`},
		{`{"answerChoice": "best"}`, "picks among linked answers"},
		{`{"answer": "a.b", "answerChoice": "highest"}`, `needs "answerOrderBy"`},
		{`{"answer": "a.b", "answerChoice": "first", "answerOrderBy": "votes"}`, `needs an "answerChoice"`},
		{`{"answer": "b", "answerOrderBy": "votes"}`, `"reference.property"`},
		{`{"answer": "a.b", "answerOrderBy": ","}`, "one or more names"},
		{`{"answer": "a.b", "answerWhere": "accepted"}`, `such as "accepted=true"`},
		{`{"answer": "a.b", "answerWhere": {"accepted": true}}`, `such as "accepted=true"`},
		{`{"answerWhere": "accepted=true"}`, `needs an "answer"`},
		{`{"answer": "a.b", "answerLimit": 11}`, "from 1 to 10"},
		{fmt.Sprintf(weighted, "0"), "not all 0"},
		{fmt.Sprintf(weighted, "1e308"), "weights of 0 or more"},
		{arms + `{"name": "x", "model": "b"}]}}`, "different names"},
		{arms + `{"name": "y", "model": "b", "wieght": 2}]}}`, `"weight"`},
	} {
		_, err := settingsOf(t, c[0])
		assert.ErrorContains(t, err, c[1])
	}
}
