package archive

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWordingsAreReadInEachForm(t *testing.T) {
	for _, text := range []string{
		"question,wordings\nWhy?,\"How, then?|What's up?\"",
		"question,Also asked\nWhy?,\"How, then?\r\n\r\nWhat's up?\"",
		"question,paraphrases\nWhy?,\"How, then?; What's up?; How, then?\"",
		"question,Paraphrase 1,Paraphrase 2,Paraphrase 3\nWhy?,\"How, then?\",,What's up?",
		`question,wordings` + "\n" + `Why?,"['How, then?', ""What's up?""]"`,
		`{"question": "Why?", "wordings": ["How, then?", "What's up?"]}`,
	} {
		questions, bad := readText(t, text, Options{})
		require.Empty(t, bad)
		assert.Equal(t, []string{"How, then?", "What's up?"}, questions[0].Wordings, text)
	}
	for chosen, want := range map[string][]string{"x,y": {"a", "b"}, "none": nil, "": {"c"}} {
		questions, _ := readNoted(t, "question,x,y,wordings\nWhy?,a,b,c", Options{Columns: Columns{Wordings: chosen}})
		assert.Equal(t, want, questions[0].Wordings)
		assert.Equal(t, want == nil, questions[0].Lacks.Wordings)
	}
}
