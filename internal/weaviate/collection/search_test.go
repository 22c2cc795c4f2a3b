package collection

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/weaviate/weaviate/entities/models"

	"match2/internal/weaviate"
	"match2/reranker"
	"match2/schema"
)

func linkedSearcher() *Searcher {
	s := &Searcher{}
	s.class, s.Answers = &models.Class{Class: "Question"}, []*models.Class{{Class: "Answer"}}
	s.Settings = schema.Settings{
		QuestionProperties: []string{"title", "tags"},
		Answer:             schema.AnswerPath{Reference: "answers", Property: "body"}, AnswerLimit: 3,
	}
	return s
}

func decode(t *testing.T, text string) Question {
	var found weaviate.Object
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(text), &found))
	return linkedSearcher().question(found)
}

func TestAHitShowsTheAnswerThatWasScored(t *testing.T) {
	hit, err := linkedSearcher().scoredHit(decode(t, `{"title": "Why?", "tags": ["a", "b"], "sourceId": null,
		"answers": [{"body": "First", "_additional": {"id": "x"}}, {"body": "Scored", "_additional": {"id": "y"}}],
		"_additional": {"id": "u", "rerank": [{"score": 0.25, "answerId": "y",
			"model": "m", "cut": ["answer"]}]}}`), true)
	require.NoError(t, err)
	assert.Equal(t, Hit{
		Summary: Summary{ID: "u", UUID: "u", Text: "Why?\na\nb"},
		Answer:  "Scored", Score: 0.25, Model: "m", Cut: []string{"answer"},
		Document: reranker.Document{
			Question: "Why?\na\nb", Answers: []string{"First", "Scored"}, Links: reranker.Links{ID: "u"},
		},
	}, hit)
}

func TestATitleIsSearchedForAsInACollectionOfTitles(t *testing.T) {
	s := linkedSearcher()
	s.vector.Module, s.Settings.QuestionProperties = weaviate.Transformers, []string{"title", "body"}
	assert.Contains(t, s.firstStage(Request{Text: "Why?"}), bodyFusion, "stored settings keep their meaning")
	s.Settings.TitleAlone = true
	assert.Contains(t, s.firstStage(Request{Text: "Why?"}), titleFusion)
	assert.Contains(t, s.firstStage(Request{Text: "Why?\nIt broke."}), bodyFusion)
}

func TestOnlyAModelsScoreCounts(t *testing.T) {
	_, err := linkedSearcher().scoredHit(decode(t, `{"_additional": {"rerank": [{"score": -1}]}}`), true)
	var refusal *weaviate.QueryError
	require.ErrorAs(t, err, &refusal)
	assert.Contains(t, refusal.Reason, "onFailure")

	_, err = linkedSearcher().scoredHit(decode(t, `{"_additional": {"rerank": null}}`), true)
	assert.ErrorContains(t, err, "without a score")
}

func TestTheThresholdIsTheModels(t *testing.T) {
	s := linkedSearcher()
	model, err := s.Model("")
	require.NoError(t, err)
	assert.Equal(t, reranker.Model{Name: reranker.DefaultModel, Threshold: DefaultThreshold}, model)

	s.models, s.Settings.Model = []reranker.Model{{Name: "a", Threshold: 0.3}, {Name: "b", Threshold: 0.8}}, "b"
	for name, want := range map[string]reranker.Model{"": s.models[1], "a": s.models[0]} {
		model, err = s.Model(name)
		require.NoError(t, err)
		assert.Equal(t, want, model)
	}
	_, err = s.Model("c")
	require.ErrorIs(t, err, reranker.ErrUnknownModel)
	assert.ErrorContains(t, err, "a, b")
}
