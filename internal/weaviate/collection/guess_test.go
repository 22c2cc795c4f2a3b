package collection

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/weaviate/weaviate/entities/models"
)

// classWith takes properties as "name" for text, or as "name:type".
func classWith(properties string) *models.Class {
	class := &models.Class{}
	for property := range strings.FieldsSeq(properties) {
		parts := append(strings.Split(property, ":"), "text")
		class.Properties = append(class.Properties, &models.Property{Name: parts[0], DataType: parts[1:2]})
	}
	return class
}

func TestGuessQuestion(t *testing.T) {
	for properties, want := range map[string]Settings{
		"postId body title":             {"questionProperties": []string{"title", "body"}, "titleAlone": true},
		"subject description solution":  {"questionProperties": []string{"subject", "description"}, "titleAlone": true},
		"question answerText createdBy": {"questionProperties": []string{"question"}},
		"title content":                 {"questionProperties": []string{"title"}}, // content is the answer
		"userId views:int":              nil,
	} {
		assert.Equal(t, want, GuessQuestion(classWith(properties), "content"), properties)
	}
}

func TestGuessChoice(t *testing.T) {
	for properties, want := range map[string]Settings{
		"accepted:boolean likes:int":                    {"answerWhere": "accepted=true", "answerOrderBy": "likes"},
		"deleted:boolean is_solution:boolean":           {"answerWhere": "is_solution=true"},
		"downvotes:int upvoteCount:int":                 {"answerOrderBy": "upvoteCount"},
		"notAccepted:boolean accepted dislikes:int age": {},
	} {
		assert.Equal(t, want, GuessChoice("replies", classWith(properties)), properties)
	}
	assert.Empty(t, GuessChoice("bestAnswer", classWith("accepted:boolean likes:int")), "it holds a choice already")
}

func TestCommentsAreAnswersOnlyWhereOneCanBeAccepted(t *testing.T) {
	for _, c := range []struct {
		name, properties string
		want             bool
	}{
		{"Reply", "text", true},
		{"Comment", "text isAccepted:boolean", true},
		{"Comment", "text pinned:boolean", false},
		{"Invitation", "text accepted:boolean", false},
	} {
		class := classWith(c.properties)
		class.Class = c.name
		assert.Equal(t, c.want, HoldsAnswers(class), c)
	}
}

func TestANewPlaceOfAnswersTakesOnlyAcceptedOnes(t *testing.T) {
	linked := map[string]*models.Class{"Reply": classWith("text accepted:boolean"), "Article": classWith("text")}
	lookup := func(name string) *models.Class { return linked[name] }
	class := classWith("title replies:Reply bestAnswer:Reply mixed:Reply")
	class.Properties[3].DataType = []string{"Reply", "Article"}
	for _, c := range []struct {
		given Settings
		want  any
	}{
		{Settings{"answer": "replies.text"}, "accepted=true"},
		{Settings{"answer": "replies.text", "answerWhere": nil}, nil},
		{Settings{"answer": "replies.text", "answerWhere": []any{}}, []any{}},
		{Settings{"answer": "bestAnswer.text"}, nil},
		{Settings{"answer": "mixed.text"}, nil},
	} {
		layout, err := c.given.Over(class, lookup)
		require.NoError(t, err)
		assert.Equal(t, c.want, layout.Written["answerWhere"], c.given)
	}
}
