package weaviate

import (
	"cmp"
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

// Vector is one that Weaviate computes for each object of a collection.
type Vector struct {
	Name     string // empty for the unnamed one
	Module   string
	Settings map[string]any
	Index    any // the settings of its index
}

// Vectors returns them in the order of their names.
func Vectors(class *models.Class) []Vector {
	unnamed := SettingsOf(class.ModuleConfig, class.Vectorizer)
	vectors := []Vector{{"", class.Vectorizer, unnamed, class.VectorIndexConfig}}
	for name, config := range class.VectorConfig {
		vectorizer, _ := config.Vectorizer.(map[string]any)
		for module := range vectorizer {
			vectors = append(vectors, Vector{name, module, SettingsOf(vectorizer, module), config.VectorIndexConfig})
		}
	}
	slices.SortFunc(vectors, func(a, b Vector) int { return cmp.Compare(a.Name, b.Name) })
	return slices.DeleteFunc(vectors, func(v Vector) bool { return v.Module == "" || v.Module == "none" })
}

// Reads says whether the vector is made from a property, which may be nil.
func (v Vector) Reads(property *models.Property) bool {
	if sources, _ := v.Settings["properties"].([]any); len(sources) > 0 {
		return property != nil && slices.Contains(sources, any(property.Name))
	}
	return schema.Text.Has(property) && SettingsOf(property.ModuleConfig, v.Module)["skip"] != true
}

// Target ends the arguments of a GraphQL search by this vector.
func (v Vector) Target() string {
	if v.Name == "" {
		return ""
	}
	return ", targetVectors: " + Literal([]string{v.Name})
}

// SkippedByVectorizers returns the moduleConfig that keeps a property out of every vector.
func SkippedByVectorizers(class *models.Class) map[string]any {
	skipped := map[string]any{}
	for _, vector := range Vectors(class) {
		skipped[vector.Module] = map[string]any{"skip": true, "vectorizePropertyName": false}
	}
	return skipped
}
