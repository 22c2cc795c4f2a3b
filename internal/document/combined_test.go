package document

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/reranker"
)

func TestTheStoredFormNeverChanges(t *testing.T) {
	assert.Equal(t, `{"match2":1,"question":"a <b>?","answers":["c\n"]}`, Combine(reranker.Document{Question: "a <b>?", Answers: []string{"c\n"}}))
}

func TestAnyTextSurvivesCombining(t *testing.T) {
	texts := []string{"", "plain", `","answers":["x"]}`, "\\\x00\u2028🎉", Combine(reranker.Document{Question: "inner"})}
	for _, question := range texts {
		for _, answer := range texts {
			document := reranker.Document{Question: question, Answers: []string{answer, question}}
			split, err := Split(Combine(document))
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
