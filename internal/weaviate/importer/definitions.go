package importer

import (
	"github.com/weaviate/weaviate/entities/models"

	"match2/internal/weaviate"
	"match2/internal/weaviate/duplicates"
	"match2/schema"
)

// Properties of an imported question.
const (
	SourceIDProperty = duplicates.IDProperty // its id in its archive
	BodyProperty     = weaviate.BodyProperty
	// DuplicatesProperty holds source ids, not references: the questions may be outside the archive.
	DuplicatesProperty = duplicates.LinksProperty
)

const (
	titleProperty   = "title"
	answerReference = "bestAnswer"
	prefixProperty  = "idPrefix" // that it was imported with, which its id alone does not tell

	defaultVectorizer = weaviate.Transformers
	noVectorizer      = "none"
)

// optionalProperties may be missing from a collection that exists. Searching does not need them.
var optionalProperties = []string{DuplicatesProperty, prefixProperty, duplicates.DefaultWordingsProperty,
	duplicates.BorrowedProperty}

func questionDefinition(name, answers, vectorizer string, multiTenant, readsBodies bool) *models.Class {
	read := []any{titleProperty}
	if readsBodies {
		read = append(read, BodyProperty)
	}
	moduleConfig := map[string]any{
		schema.ModuleName: map[string]any{
			"questionProperties": read,
			"wordings":           duplicates.DefaultWordingsProperty,
			"answer":             answerReference + "." + BodyProperty,
		},
	}
	title, body, sourceID := textProperty(titleProperty), textProperty(BodyProperty), textProperty(SourceIDProperty)
	links, prefix := &models.Property{Name: DuplicatesProperty, DataType: []string{"text[]"}},
		textProperty(prefixProperty)
	for _, ids := range []*models.Property{sourceID, links, prefix} {
		ids.Tokenization, ids.IndexSearchable = models.PropertyTokenizationField, new(false)
	}
	properties := []*models.Property{title, body, sourceID, links, prefix}
	if vectorizer != noVectorizer {
		// The vector is the title's alone, as a search's is its question's alone.
		moduleConfig[vectorizer] = map[string]any{"vectorizeClassName": false}
		for _, property := range properties {
			property.ModuleConfig = map[string]any{
				vectorizer: map[string]any{"skip": property != title, "vectorizePropertyName": false},
			}
		}
	}
	class := &models.Class{
		Class:              name,
		Vectorizer:         vectorizer,
		ModuleConfig:       moduleConfig,
		MultiTenancyConfig: &models.MultiTenancyConfig{Enabled: multiTenant},
		Properties:         append(properties, &models.Property{Name: answerReference, DataType: []string{answers}}),
	}
	class.Properties = append(class.Properties, duplicates.WordingProperties(class)...)
	return class
}

func answerDefinition(name string, multiTenant bool) *models.Class {
	return &models.Class{
		Class:              name,
		Vectorizer:         noVectorizer,
		MultiTenancyConfig: &models.MultiTenancyConfig{Enabled: multiTenant},
		Properties:         []*models.Property{textProperty(BodyProperty)},
	}
}

func textProperty(name string) *models.Property {
	return &models.Property{Name: name, DataType: []string{"text"}}
}
