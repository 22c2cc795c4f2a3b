package importer

import (
	"github.com/weaviate/weaviate/entities/models"

	"match2/schema"
)

// SourceIDProperty holds a question's id in its archive.
const SourceIDProperty = "sourceId"

const (
	titleProperty   = "title"
	bodyProperty    = "body"
	answerReference = "bestAnswer"

	defaultVectorizer = "text2vec-transformers"
	noVectorizer      = "none"
)

func questionDefinition(name, answers, vectorizer string, multiTenant bool) *models.Class {
	moduleConfig := map[string]any{
		schema.ModuleName: map[string]any{
			"questionProperties": []any{titleProperty},
			"answer":             answerReference + "." + bodyProperty,
		},
	}
	title, body, sourceID := textProperty(titleProperty), textProperty(bodyProperty), textProperty(SourceIDProperty)
	sourceID.Tokenization = models.PropertyTokenizationField
	sourceID.IndexSearchable = new(false)
	if vectorizer != noVectorizer {
		// The vector is the title's alone, as a search's is its question's alone.
		moduleConfig[vectorizer] = map[string]any{"vectorizeClassName": false}
		for _, property := range []*models.Property{title, body, sourceID} {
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
		Properties:         []*models.Property{title, body, sourceID, {Name: answerReference, DataType: []string{answers}}},
	}
}

func answerDefinition(name string, multiTenant bool) *models.Class {
	return &models.Class{
		Class:              name,
		Vectorizer:         noVectorizer,
		MultiTenancyConfig: &models.MultiTenancyConfig{Enabled: multiTenant},
		Properties:         []*models.Property{textProperty(bodyProperty)},
	}
}

func textProperty(name string) *models.Property {
	return &models.Property{Name: name, DataType: []string{"text"}}
}
