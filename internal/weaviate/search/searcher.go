package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/weaviate/weaviate/entities/models"

	"match2/internal/weaviate"
	"match2/internal/weaviate/importer"
	"match2/reranker"
	"match2/schema"
)

// Searcher searches one collection. It is safe for concurrent use.
type Searcher struct {
	client            *weaviate.Client
	collection        string
	settings          schema.Settings
	answerCollections []*models.Class
	models            []reranker.Model // Empty while the server's scorer cannot be reached.
	hasSourceID       bool
	vectorized        bool
	targetVector      string
}

// Open reads the collection's settings, and checks that it can be searched.
func Open(ctx context.Context, client *weaviate.Client, collection string) (*Searcher, error) {
	var module struct{ Models []reranker.Model }
	if err := client.ModuleInfo(ctx, schema.ModuleName, &module); err != nil {
		return nil, err
	}
	class, err := client.Collection(ctx, collection)
	if err != nil {
		return nil, err
	}
	if err := client.CheckTenancy(class); err != nil {
		return nil, err
	}
	s := &Searcher{client: client, collection: class.Class, models: module.Models}
	if err := s.readSettings(ctx, class); err != nil {
		return nil, fmt.Errorf("the collection %s: %w", class.Class, err)
	}
	sourceID := weaviate.Property(class, importer.SourceIDProperty)
	s.hasSourceID = sourceID != nil && slices.Contains(sourceID.DataType, "text")
	s.targetVector, s.vectorized = searchVector(class, s.settings.QuestionProperties[0])
	return s, nil
}

// KeywordsOnly says that the collection has no vectorizer, so that BM25 alone finds the candidates.
func (s *Searcher) KeywordsOnly() bool { return !s.vectorized }

// Model describes the named model, or the collection's if the name is empty.
func (s *Searcher) Model(name string) (reranker.Model, error) {
	name = cmp.Or(name, s.settings.Model, reranker.DefaultModel)
	var names []string
	for _, model := range s.models {
		if model.Name == name {
			model.Threshold = cmp.Or(model.Threshold, DefaultThreshold)
			return model, nil
		}
		names = append(names, model.Name)
	}
	if len(names) > 0 {
		return reranker.Model{}, fmt.Errorf("the server has no model %q; its models are %s", name, strings.Join(names, ", "))
	}
	return reranker.Model{Name: name, Threshold: DefaultThreshold}, nil
}

func (s *Searcher) readSettings(ctx context.Context, class *models.Class) (err error) {
	if s.settings, err = schema.SettingsOf(class); err != nil {
		return err
	}
	if len(s.settings.QuestionProperties) == 0 {
		return fmt.Errorf(`nothing says where its questions are; add to its moduleConfig %q: {"questionProperties": ["title"]}`,
			schema.ModuleName)
	}
	var lookupErr error
	s.answerCollections, err = s.settings.Check(class, func(name string) *models.Class {
		linked, err := s.client.Collection(ctx, name)
		if err != nil && !errors.Is(err, weaviate.ErrNoCollection) {
			lookupErr = err
		}
		return linked
	})
	if lookupErr != nil {
		return lookupErr
	}
	return err
}

// searchVector picks, of the named vectors that have a vectorizer, the first made from the question,
// else the first. The name is empty for a collection's one unnamed vector.
func searchVector(class *models.Class, questionProperty string) (name string, found bool) {
	if class.Vectorizer != "" && class.Vectorizer != "none" {
		if len(class.VectorConfig) > 0 {
			return "default", true
		}
		return "", true
	}
	for _, candidate := range slices.Sorted(maps.Keys(class.VectorConfig)) {
		byModule, _ := class.VectorConfig[candidate].Vectorizer.(map[string]any)
		for module, config := range byModule {
			if module == "none" {
				continue
			}
			options, _ := config.(map[string]any)
			if sources, _ := options["properties"].([]any); slices.Contains(sources, any(questionProperty)) {
				return candidate, true
			}
			if !found {
				name, found = candidate, true
			}
		}
	}
	return name, found
}
