package module

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func experimentOn(control, trial string) fields {
	return fields{"name": "trial", "arms": []fields{{"name": "control", "model": control, "weight": 0}, {"name": "new", "model": trial}}}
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
		"an unknown arm":               {fields{"experiment": experimentOn("other", "absent")}, `"experiment" names the unknown model`},
		"a misspelt setting":           {fields{"topn": 3}, `unknown setting "topn"`},
		"a number for a question":      {fields{"questionProperties": []string{"views"}}, "has type int"},
	} {
		if err := n.CheckCollection(t.Context(), questionClass(c.settings)); c.cause == "" {
			assert.NoError(t, err, name)
		} else {
			assert.ErrorContains(t, err, c.cause, name)
		}
	}
}
