package importer

import (
	"github.com/weaviate/weaviate/entities/models"

	"match2/schema"
)

// Properties of an imported question.
const (
	SourceIDProperty = "sourceId" // its id in its archive
	BodyProperty     = "body"
	// DuplicatesProperty holds source ids, not references: the questions may be outside the archive.
	DuplicatesProperty = "duplicateOf"
)

const (
	titleProperty   = "title"
	answerReference = "bestAnswer"

	defaultVectorizer = "text2vec-transformers"
	noVectorizer      = "none"
)

func questionDefinition(name, answers, vectorizer string, multiTenant, readsBodies bool) *models.Class {
	read := []any{titleProperty}
	if readsBodies {
		read = append(read, BodyProperty)
	}
	moduleConfig := map[string]any{
		schema.ModuleName: map[string]any{
			"questionProperties": read,
			"answer":             answerReference + "." + BodyProperty,
		},
	}
	title, body, sourceID := textProperty(titleProperty), textProperty(BodyProperty), textProperty(SourceIDProperty)
	duplicates := &models.Property{Name: DuplicatesProperty, DataType: []string{"text[]"}}
	for _, ids := range []*models.Property{sourceID, duplicates} {
		ids.Tokenization, ids.IndexSearchable = models.PropertyTokenizationField, new(false)
	}
	properties := []*models.Property{title, body, sourceID, duplicates}
	if vectorizer != noVectorizer {
		// The vector is the title's alone, as a search's is its question's alone.
		moduleConfig[vectorizer] = map[string]any{"vectorizeClassName": false}
		for _, property := range properties {
			property.ModuleConfig = map[string]any{
				vectorizer: map[string]any{"skip": property != title, "vectorizePropertyName": false},
			}
		}
	}
	return &models.Class{
		Class:              name,
		Vectorizer:         vectorizer,
		ModuleConfig:       moduleConfig,
		MultiTenancyConfig: &models.MultiTenancyConfig{Enabled: multiTenant},
		Properties:         append(properties, &models.Property{Name: answerReference, DataType: []string{answers}}),
	}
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
