package collection

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/weaviate/weaviate/entities/models"

	"match2/internal/document"
	"match2/internal/weaviate"
	"match2/internal/weaviate/duplicates"
	"match2/reranker"
	"match2/schema"
)

// Searcher searches one collection that has reranker-match2 settings. It is safe for concurrent use.
type Searcher struct {
	reader
	models          []reranker.Model // Empty while the server's scorer cannot be reached.
	idProperty      string           // Empty if the UUIDs are the only ids.
	addedBodies     bool             // to the collection's own questionProperties
	vectorized      bool
	targetVector    string
	filters         []string // Operands of a where argument.
	reviewed        bool     // The collection has the properties that hold decisions.
	hidesDuplicates bool
	shown           []string
}

// Open reads the collection's settings, and checks that it can be searched.
func Open(ctx context.Context, client *weaviate.Client, name string) (*Searcher, error) {
	server, err := client.RequireModule(ctx, schema.ModuleName)
	if err != nil {
		return nil, err
	}
	class, err := client.Collection(ctx, name)
	if err != nil {
		return nil, err
	}
	if err := client.CheckTenancy(class); err != nil {
		return nil, err
	}
	collections, err := client.Collections(ctx)
	if err != nil {
		return nil, err
	}
	layout, err := SettingsIn(class, schema.ModuleName).Layout(class, collections.Lookup)
	if err != nil {
		return nil, fmt.Errorf("the collection %s: %w", class.Class, err)
	}
	if len(layout.settings.QuestionProperties) == 0 {
		return nil, fmt.Errorf(`the collection %s: nothing says where its questions are; `+
			"`match2 doctor --collection %[1]s` suggests the settings", class.Class)
	}
	s := &Searcher{models: server.InfoOf(schema.ModuleName).Models}
	if schema.Text.Has(schema.Property(class, document.IDProperty)) {
		s.idProperty = document.IDProperty
	}
	s.reviewed = duplicates.IsReviewed(class)
	s.targetVector, s.vectorized = searchVector(class, layout.settings.QuestionProperties[0])
	s.reader, err = layout.reader(ctx, client)
	return s, err
}

// AddBodies makes each question's body a part of its text, whatever the collection's settings.
// Call it before any search.
func (s *Searcher) AddBodies() error {
	switch properties := s.settings.QuestionProperties; {
	case s.skipsBodyProperty():
		s.settings.QuestionProperties, s.addedBodies = append(slices.Clip(properties), weaviate.BodyProperty), true
	case len(properties) == 1 && properties[0] != weaviate.BodyProperty:
		return fmt.Errorf("%s has no property %q with its questions' bodies; name the one that holds them with "+
			"`match2 enable --collection %[1]s --question-property %[3]s,PROPERTY`", s.class.Class,
			weaviate.BodyProperty, properties[0])
	}
	return nil
}

// IgnoresBodies says that some question has a body, which is not read.
func (s *Searcher) IgnoresBodies(ctx context.Context) (bool, error) {
	if !s.skipsBodyProperty() {
		return false, nil
	}
	// An import makes the property even for an archive without bodies.
	body := schema.Settings{QuestionProperties: []string{weaviate.BodyProperty}}
	hasBody := func(question weaviate.Object) bool {
		return document.Question(body, document.Object{Properties: question}) != ""
	}
	for page, err := range s.client.Pages(ctx, s.class.Class, weaviate.BodyProperty) {
		if err != nil || slices.ContainsFunc(page, hasBody) {
			return err == nil, err
		}
	}
	return false, nil
}

func (s *Searcher) skipsBodyProperty() bool {
	return schema.Text.Has(schema.Property(s.class, weaviate.BodyProperty)) &&
		!slices.Contains(s.settings.QuestionProperties, weaviate.BodyProperty) &&
		s.settings.Answer != schema.AnswerPath{Property: weaviate.BodyProperty}
}

// ReadsBodies says that a question's body is read after its title.
func (s *Searcher) ReadsBodies() bool {
	return slices.Index(s.settings.QuestionProperties, weaviate.BodyProperty) > 0
}

// KeywordsOnly says that the collection has no vectorizer, so that BM25 alone finds the candidates.
func (s *Searcher) KeywordsOnly() bool { return !s.vectorized }

// Model describes the named model, or the collection's if the name is empty.
func (s *Searcher) Model(name string) (reranker.Model, error) {
	model, err := findModel(s.models, cmp.Or(name, s.settings.Model, reranker.DefaultModel))
	model.Threshold = cmp.Or(model.Threshold, DefaultThreshold)
	return model, err
}

// MultilingualModel names the collection's model if it reads more than English, and is otherwise empty.
func (s *Searcher) MultilingualModel() string {
	if model, err := s.Model(""); err == nil && model.Multilingual {
		return model.Name
	}
	return ""
}

// searchVector picks, of the named vectors that have a vectorizer, the first made from the question,
// else the first. The name is empty for a collection's one unnamed vector.
func searchVector(class *models.Class, questionProperty string) (name string, found bool) {
	vectors := slices.Sorted(maps.Keys(weaviate.Vectorizers(class)))
	switch {
	case len(vectors) == 0:
		return "", false
	case vectors[0] == "" && len(class.VectorConfig) > 0:
		return "default", true
	}
	for _, vector := range vectors {
		sources, _ := weaviate.VectorizerSettings(class, vector)["properties"].([]any)
		if slices.Contains(sources, any(questionProperty)) {
			return vector, true
		}
	}
	return vectors[0], true
}
