package collection

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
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
