package module

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestArgumentsOverrideTheSettings(t *testing.T) {
	for name, c := range map[string]struct {
		settings  fields
		arguments string
		expected  []string
	}{
		"the settings' topN":     {fields{"topN": 1}, "", []string{"reset"}},
		"topN":                   {fields{"topN": 1}, "topN: 2", []string{"reset", "invoice"}},
		"the settings' minScore": {fields{"minScore": 0.5}, "", []string{"reset"}},
		"a minScore of 0":        {fields{"minScore": 0.5}, "minScore: 0", []string{"reset", "invoice", "login"}},
		"query":                  {nil, `query: "login", minScore: 1`, []string{"login"}},
		"property":               {nil, `property: "body", minScore: 0.5`, []string{"login"}},
		"properties":             {nil, `properties: ["title", "body"], minScore: 0.5`, []string{"reset", "login"}},
		"one id to exclude":      {nil, fmt.Sprintf("exclude: %q", idOf("reset")), []string{"invoice", "login"}},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, c.expected, namesOf(newNode(t, c.settings).mustQuery(t, c.arguments)))
		})
	}
}

func TestWrongArgumentsAreRefusedBeforeAnyScoring(t *testing.T) {
	n := newNode(t, fields{"onFailure": "searchOrder"})
	for arguments, cause := range map[string]string{
		`topN: 0`:                                 `"topN" is 0`,
		`minScore: 1.5`:                           `"minScore" is 1.5`,
		`exclude: ["7"]`:                          `"7" is not an object's id`,
		`query: " "`:                              "the query is empty",
		`property: "titel"`:                       `no property "titel"`,
		`property: "views"`:                       "has type int",
		`properties: []`:                          "one or more names",
		`properties: ["title", "views"]`:          "has type int",
		`properties: ["body", "body"]`:            `"body" twice`,
		`properties: ["body"], property: "title"`: `takes the place of "property"`,
	} {
		_, err := n.query(t, arguments)
		assert.ErrorContains(t, err, cause, arguments)
	}
	assert.Empty(t, n.scorer.asked())
}
