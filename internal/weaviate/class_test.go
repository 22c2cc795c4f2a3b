package weaviate

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/weaviate/weaviate/entities/models"
)

func TestAVectorsOwnListOfPropertiesOverridesSkip(t *testing.T) {
	listed := map[string]any{Transformers: map[string]any{"properties": []any{"title"}}}
	skipped := map[string]any{Transformers: map[string]any{"skip": true}}
	title := &models.Property{Name: "title", DataType: []string{"text"}, ModuleConfig: skipped}
	body := &models.Property{Name: "body", DataType: []string{"text"}}
	for name, c := range map[string]struct {
		class       models.Class
		title, body bool
	}{
		"unnamed": {models.Class{Vectorizer: Transformers, ModuleConfig: listed}, true, false},
		"named":   {models.Class{VectorConfig: map[string]models.VectorConfig{"v": {Vectorizer: listed}}}, true, false},
		"no list": {models.Class{Vectorizer: Transformers}, false, true},
	} {
		vectors := Vectors(&c.class)
		require.Len(t, vectors, 1, name)
		assert.Equal(t, c.title, vectors[0].Reads(title), name)
		assert.Equal(t, c.body, vectors[0].Reads(body), name)
	}
	assert.Empty(t, Vectors(&models.Class{Vectorizer: "none"}))
}
