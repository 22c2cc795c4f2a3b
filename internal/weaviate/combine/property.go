package combine

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/weaviate/weaviate/entities/models"

	"match2/internal/weaviate"
	"match2/internal/weaviate/collection"
	"match2/schema"
)

// DefaultProperty is the combined property's name, unless the user chooses another.
const DefaultProperty = "match2Text"

// descriptionPrefix marks a property as ours to overwrite. The settings follow it, so that
// a later run, and the doctor, need no flags on a Weaviate that has no other place for them.
const descriptionPrefix = weaviate.CombinedMark

// textSettings are those that decide a combined text.
var textSettings = []string{"questionProperties", "wordings", "answer", "answerChoice", "answerOrderBy", "answerLimit", "textFormat"}

// Properties returns the names of a collection's combined properties.
func Properties(class *models.Class) []string { return weaviate.CombinedProperties(class) }

// SettingsFor returns what a combined property is made from. Where the module runs, its settings for the
// collection decide. Elsewhere they cannot be changed, so they give way to the last run's and to the given ones.
func SettingsFor(server weaviate.Server, class *models.Class, name string, given collection.Settings) (collection.Settings, error) {
	for _, key := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(textSettings, key) {
			return nil, fmt.Errorf("%q is not a setting of the combined text; those are %s", key, strings.Join(textSettings, ", "))
		}
	}
	settings := collection.SettingsIn(class, schema.ModuleName).With(nil)
	maps.DeleteFunc(settings, func(key string, _ any) bool { return !slices.Contains(textSettings, key) })
	switch {
	case slices.Contains(server.Rerankers(), schema.ModuleName) && settings.Complete(class) == nil:
		if describe(settings.With(given)) != describe(settings) {
			return nil, fmt.Errorf("the flags differ from the %s settings of %s, which combine follows; "+
				"leave them out, or change the settings with match2 enable", schema.ModuleName, class.Class)
		}
	case slices.Contains(Properties(class), name):
		recorded := strings.TrimPrefix(weaviate.Property(class, name).Description, descriptionPrefix)
		settings = nil
		_ = json.Unmarshal([]byte(recorded), &settings) // If someone has edited it, Complete asks for the flags.
	}
	settings = settings.With(given)
	return settings, settings.Complete(class)
}

func describe(settings collection.Settings) string {
	text, _ := json.Marshal(settings) // They came from JSON, or from flags.
	return descriptionPrefix + string(text)
}

// checkName refuses a property whose values may be someone else's.
func checkName(class *models.Class, name string) error {
	if !weaviate.IsPropertyName(name) {
		return fmt.Errorf("%q is not a property's name; use letters, digits and _, starting with a small letter", name)
	}
	if weaviate.Property(class, name) != nil && !slices.Contains(Properties(class), name) {
		return fmt.Errorf("%s.%s was not made by match2 combine, and is left as it is; choose another --property", class.Class, name)
	}
	return nil
}

// define adds the property, or records changed settings in its description.
func define(ctx context.Context, client *weaviate.Client, class *models.Class, name string, settings collection.Settings) error {
	description := describe(settings)
	switch existing := weaviate.Property(class, name); {
	case existing == nil:
		return client.AddProperty(ctx, class.Class, definition(class, name, description))
	case existing.Description == description:
		return nil
	}
	return client.EditCollection(ctx, class.Class, func(collection map[string]any) {
		properties, _ := collection["properties"].([]any)
		for _, item := range properties {
			if property, _ := item.(map[string]any); property["name"] == name {
				property["description"] = description
			}
		}
	})
}

// definition keeps the property out of every index and every vector.
func definition(class *models.Class, name, description string) *models.Property {
	return &models.Property{
		Name: name, Description: description, DataType: []string{"text"},
		IndexSearchable: new(false), IndexFilterable: new(false), ModuleConfig: weaviate.SkippedByVectorizers(class),
	}
}
