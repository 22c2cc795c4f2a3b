package importer

import (
	"github.com/weaviate/weaviate/entities/models"

	"match2/internal/document"
	"match2/internal/weaviate"
	"match2/internal/weaviate/duplicates"
	"match2/schema"
)

const (
	titleProperty   = "title"
	bodyProperty    = weaviate.BodyProperty
	answerReference = "bestAnswer"
	prefixProperty  = "idPrefix" // that it was imported with, which its id alone does not tell
	noVectorizer    = "none"
)

// optionalProperties may be missing from a collection that exists. Searching does not need them.
var optionalProperties = []string{document.LinksProperty, prefixProperty, duplicates.DefaultWordingsProperty,
	duplicates.BorrowedProperty}

func questionDefinition(name, answers, vectorizer string, multiTenant bool) *models.Class {
	modules := map[string]any{schema.ModuleName: map[string]any{
		"questionProperties": []any{titleProperty},
		"wordings":           duplicates.DefaultWordingsProperty,
		"answer":             answerReference + "." + bodyProperty,
	}}
	class := &models.Class{
		Class: name, Vectorizer: vectorizer, ModuleConfig: modules,
		MultiTenancyConfig: &models.MultiTenancyConfig{Enabled: multiTenant},
	}
	title, body := textProperty(titleProperty), textProperty(bodyProperty)
	if vectorizer != noVectorizer {
		// The vector is the title's alone, as a search's is its question's alone.
		modules[vectorizer] = map[string]any{"vectorizeClassName": false}
		title.ModuleConfig = map[string]any{vectorizer: map[string]any{"skip": false, "vectorizePropertyName": false}}
		body.ModuleConfig = weaviate.SkippedByVectorizers(class)
	}
	class.Properties = []*models.Property{
		title, body, duplicates.Unsearched(class, document.IDProperty, "text"),
		duplicates.Unsearched(class, document.LinksProperty, "text[]"),
		duplicates.Unsearched(class, prefixProperty, "text"), {Name: answerReference, DataType: []string{answers}},
	}
	class.Properties = append(class.Properties, duplicates.WordingProperties(class)...)
	return class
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
