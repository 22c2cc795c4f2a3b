package document

import (
	"context"
	"encoding/json"
	"fmt"
	"testing"

	"github.com/go-openapi/strfmt"
	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/weaviate/weaviate/entities/models"
	"github.com/weaviate/weaviate/entities/multi"

	"match2/reranker"
	"match2/schema"
)

type fields = map[string]any

func builderWith(t *testing.T, settings fields) Builder {
	t.Helper()
	settings["answer"] = "replies.text"
	read, err := schema.SettingsOf(&models.Class{ModuleConfig: fields{schema.ModuleName: settings}})
	require.NoError(t, err)
	return Builder{Settings: read}
}

func TestWhichRepliesAreAnswers(t *testing.T) {
	// Numbers come in the forms of the database, of GraphQL and of REST.
	var replies []Object
	for _, reply := range []fields{
		{"text": "bump"},
		{"text": "liked", "accepted": false, "likes": 9.0, "role": "user"},
		{"text": "accepted", "accepted": true, "likes": json.Number("2"), "role": []any{"user", "admin"}},
		{"text": " ", "accepted": true, "likes": 8.0},
		{"text": "both", "accepted": true, "likes": int64(5), "role": "staff"},
	} {
		replies = append(replies, Object{ID: fmt.Sprint(reply["text"]), Properties: reply})
	}
	for _, c := range []struct {
		where, orderBy any
		want           []string
	}{
		{nil, nil, []string{"bump", "liked", "accepted", "both"}},
		{"accepted=true", nil, []string{"accepted", "both"}},
		{"accepted = True", "likes", []string{"both", "accepted"}},
		{"accepted=false", nil, []string{"liked"}},
		{"accepted!=true", nil, []string{"bump", "liked"}},
		{"likes>=5", nil, []string{"liked", "both"}},
		{"likes<5", nil, []string{"accepted"}},
		{"likes!=2|9", nil, []string{"bump", "both"}},
		{"role=staff|admin", nil, []string{"accepted", "both"}},
		{[]string{"accepted=true", "likes>5"}, nil, nil},
		{nil, "accepted, likes", []string{"both", "accepted", "liked", "bump"}},
		{[]string{}, []string{"likes", "accepted"}, []string{"liked", "both", "accepted", "bump"}},
	} {
		b := builderWith(t, fields{
			"answerWhere": c.where, "answerOrderBy": c.orderBy, "answerChoice": "best", "answerLimit": 9,
		})
		assert.Equal(t, c.want, b.Build(Object{}, replies).Answers, "%v by %v", c.where, c.orderBy)
	}
}

func TestOnlyTheRepliesThatAreNeededAreRead(t *testing.T) {
	var links models.MultipleRef
	stored := map[string]Object{}
	for i := range 200 {
		id := uuid.UUID{byte(i)}.String()
		links = append(links, &models.SingleRef{Beacon: strfmt.URI("weaviate://localhost/Reply/" + id)})
		stored[id] = Object{id, fields{"text": fmt.Sprint(i), "likes": float64(i)}}
	}
	questions := []Object{{Properties: fields{"replies": links}}, {Properties: fields{"replies": links[7:8]}}, {}}
	for _, c := range []struct {
		settings fields
		want     []string
		batches  []int
	}{
		{fields{}, []string{"0"}, []int{3}},
		{fields{"answerChoice": "best"}, []string{"0", "1", "2"}, []int{5}},
		{fields{"answerWhere": "likes>=6"}, []string{"6"}, []int{3, 8}},
		{fields{"answerWhere": "likes<0"}, nil, []int{3, 8, 32, 128, 30}},
		{fields{"answerOrderBy": "likes"}, []string{"199"}, []int{201}},
	} {
		var batches []int
		read := func(_ context.Context, ids []multi.Identifier) (map[multi.Identifier]Object, error) {
			batches = append(batches, len(ids))
			found := map[multi.Identifier]Object{}
			for _, id := range ids {
				found[id] = stored[id.ID]
			}
			return found, nil
		}
		built, err := builderWith(t, c.settings).Follow(t.Context(), questions, []*models.Class{{Class: "Reply"}}, read)
		require.NoError(t, err)
		assert.Equal(t, c.want, built[0].Answers, c.settings)
		assert.Empty(t, built[2].Answers)
		assert.Equal(t, c.batches, batches, c.settings)
	}
}

func TestAQuestionCanSayWhetherItsOwnAnswerCounts(t *testing.T) {
	b := builderWith(t, fields{"questionProperties": []string{"title"}, "answerWhere": "status=solved"})
	b.Answer.Reference = ""
	assert.Equal(t, []string{"title", "text", "status"}, b.Properties(&models.Class{}))
	assert.Equal(t, []string{"So."},
		b.Build(Object{Properties: fields{"text": "So.", "status": "solved"}}, nil).Answers)
	assert.Empty(t, b.Build(Object{Properties: fields{"text": "So.", "status": "open"}}, nil).Answers)
}

func TestTheTitleAndTheLinks(t *testing.T) {
	question := Object{"uuid", fields{"title": "Help", "body": "It broke.", "duplicateOf": "", "originals": []any{"7"}}}
	settings := fields{"questionProperties": []string{"title", "body"}}
	want := reranker.Document{Question: "Help\nIt broke.", Links: reranker.Links{ID: "uuid", Originals: []string{"7"}}}
	assert.Equal(t, want, builderWith(t, settings).Build(question, nil).Document, "stored settings keep their meaning")
	settings["titleAlone"], want.Title = true, "Help"
	assert.Equal(t, want, builderWith(t, settings).Build(question, nil).Document)
}
