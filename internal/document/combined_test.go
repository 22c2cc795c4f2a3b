package document

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/reranker"
)

// combine writes the form as an application does.
func combine(document reranker.Document) string {
	text, _ := json.Marshal(map[string]any{"match2": 1, "question": document.Question, "answers": document.Answers})
	return string(text)
}

func TestAnyTextSurvivesCombining(t *testing.T) {
	texts := []string{"", "plain", `","answers":["x"]}`, "\\\x00\u2028🎉", combine(reranker.Document{Question: "inner"})}
	for _, question := range texts {
		for _, answer := range texts {
			document := reranker.Document{Question: question, Answers: []string{answer, question}}
			split, err := Split(combine(document))
			require.NoError(t, err)
			assert.Equal(t, document, split)
		}
	}
}

func TestOtherTextIsAQuestion(t *testing.T) {
	for _, text := range []string{"", "why?", "{", `{"question": "a"}`, `{"match2": 1}`} {
		split, err := Split(text)
		require.NoError(t, err)
		assert.Equal(t, reranker.Document{Question: text}, split)
	}
}
