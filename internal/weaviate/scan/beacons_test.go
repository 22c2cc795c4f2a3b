package scan

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/weaviate/weaviate/entities/models"

	"match2/schema"
)

func TestBeaconsLeadWhereTheyDoInTheModule(t *testing.T) {
	const id = "00000000-0000-4000-8000-000000000001"
	layout := Layout{
		settings: schema.Settings{Answer: schema.AnswerPath{Reference: "answers"}},
		answers:  []*models.Class{{Class: "Answer"}, {Class: "acme:Note"}},
	}
	for link, expected := range map[string][]target{
		"answer/" + id:  {{"Answer", id}},
		"Note/" + id:    {{"acme:Note", id}},
		id:              {{"Answer", id}, {"acme:Note", id}},
		"Other/" + id:   nil,
		"Answer/broken": nil,
	} {
		stored := &models.Object{Properties: map[string]any{"answers": []any{map[string]any{"beacon": "weaviate://localhost/" + link}}}}
		assert.Equal(t, expected, layout.targetsOf(stored), link)
	}
}
