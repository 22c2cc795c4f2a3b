package weaviate

import (
	"maps"
	"slices"
	"strings"

	"github.com/weaviate/weaviate/entities/models"

	"match2/schema"
)

// BodyProperty holds the body of an imported question.
const BodyProperty = "body"

// IsMultiTenant says whether every request to the collection needs a tenant.
func IsMultiTenant(class *models.Class) bool {
	return class.MultiTenancyConfig != nil && class.MultiTenancyConfig.Enabled
}

// CombinedMark starts the description of a property that match2 combine writes.
const CombinedMark = "Written by match2 combine from "

// CombinedProperties returns the names of those.
func CombinedProperties(class *models.Class) (names []string) {
	for _, property := range class.Properties {
		if strings.HasPrefix(property.Description, CombinedMark) {
			names = append(names, property.Name)
		}
	}
	return names
}

// Vectorizers returns the module of each vector that Weaviate computes. The unnamed vector's key is "".
func Vectorizers(class *models.Class) map[string]string {
	modules := map[string]string{"": class.Vectorizer}
	for name, config := range class.VectorConfig {
		vectorizer, _ := config.Vectorizer.(map[string]any)
		for module := range vectorizer {
			modules[name] = module
		}
	}
	maps.DeleteFunc(modules, func(_, module string) bool { return module == "" || module == "none" })
	return modules
}

// VectorizerSettings returns the settings of one of Vectorizers' vectors.
func VectorizerSettings(class *models.Class, vector string) map[string]any {
	if vector == "" {
		return SettingsOf(class.ModuleConfig, class.Vectorizer)
	}
	return SettingsOf(class.VectorConfig[vector].Vectorizer, Vectorizers(class)[vector])
}

// SkippedByVectorizers returns the moduleConfig that keeps a property out of every vector.
func SkippedByVectorizers(class *models.Class) map[string]any {
	skipped := map[string]any{}
	for _, module := range Vectorizers(class) {
		skipped[module] = map[string]any{"skip": true, "vectorizePropertyName": false}
	}
	return skipped
}

// IsVectorized says whether one of Vectorizers' vectors is made from the named property.
func IsVectorized(class *models.Class, vector, name string) bool {
	module, property := Vectorizers(class)[vector], schema.Property(class, name)
	if sources, _ := SettingsOf(class.VectorConfig[vector].Vectorizer, module)["properties"].([]any); len(sources) > 0 {
		return slices.Contains(sources, any(name))
	}
	return strings.HasPrefix(property.DataType[0], "text") && SettingsOf(property.ModuleConfig, module)["skip"] != true
}
