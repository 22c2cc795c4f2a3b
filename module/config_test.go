package module

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func experimentOn(control, trial string) fields {
	return fields{"name": "trial",
		"arms": []fields{{"name": "control", "model": control, "weight": 0}, {"name": "new", "model": trial}}}
}

func TestWhichCollectionsAreStored(t *testing.T) {
	n := newNode(t, fields{"model": "retired"})
	for name, c := range map[string]struct {
		settings fields
		cause    string // empty if it is accepted
	}{
		"a known model":                {fields{"model": "other"}, ""},
		"a model that it names so far": {fields{"shadowModel": "retired"}, ""},
		"a reference that is to come":  {fields{"answer": "replies.text"}, ""},
		"an unknown model":             {fields{"model": "absent"}, `"model" names the unknown model "absent"`},
		"an unknown shadow":            {fields{"shadowModel": "absent"}, `"shadowModel" names the unknown model`},
		"an unknown arm": {fields{"experiment": experimentOn("other", "absent")},
			`"experiment" names the unknown model`},
		"a misspelt setting":      {fields{"topn": 3}, `unknown setting "topn"`},
		"a condition":             {fields{"answerWhere": "votes>1"}, ""},
		"a condition on nothing":  {fields{"answerWhere": "liked=true"}, `no property "liked"`},
		"a word for a number":     {fields{"answerWhere": "votes=many"}, `type int, which "many" is not`},
		"a size of a text":        {fields{"answerWhere": "text>a"}, "compare it with = or !="},
		"an order by a text":      {fields{"answerOrderBy": "votes,text"}, "has type text"},
		"a number for a question": {fields{"questionProperties": []string{"views"}}, "has type int"},
	} {
		if err := n.CheckCollection(t.Context(), questionClass(c.settings)); c.cause == "" {
			assert.NoError(t, err, name)
		} else {
			assert.ErrorContains(t, err, c.cause, name)
		}
	}
}
