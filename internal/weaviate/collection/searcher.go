package collection

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/weaviate/weaviate/entities/models"

	"match2/internal/document"
	"match2/internal/weaviate"
	"match2/internal/weaviate/duplicates"
	"match2/reranker"
	"match2/schema"
)

// Options adjust every search and lookup of a Searcher.
type Options struct {
	// Bodies makes each question's body a part of its text, whatever the collection's settings.
	// DetectBodies does so only if some question has one.
	Bodies, DetectBodies bool
	IDProperty           string   // holds the questions' ids; empty for those of match2 import
	Where                []string // conditions that a hit must all meet, such as "status=open|new" or "votes>=3"
	Show                 []string // properties to add to every hit
	HideDuplicates       bool     // leaves out the confirmed duplicates
}

// Searcher searches one collection that has reranker-match2 settings. It is safe for concurrent use.
type Searcher struct {
	reader
	models          []reranker.Model // Empty while the server's scorer cannot be reached.
	idProperty      string           // Empty if the UUIDs are the only ids.
	addedBodies     bool             // to the collection's own questionProperties
	vector          weaviate.Vector  // Its Module is empty without a vectorizer.
	filters         []string         // Operands of a where argument.
	reviewed        bool             // The collection has the properties that hold decisions.
	hidesDuplicates bool
	shown           []string
}

// Open reads the collection's settings, and checks that it can be searched.
func Open(ctx context.Context, client *weaviate.Client, name string, options Options) (*Searcher, error) {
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
	if len(layout.Settings.QuestionProperties) == 0 {
		return nil, fmt.Errorf(`the collection %s: nothing says where its questions are; `+
			"`match2 doctor --collection %[1]s` suggests the settings", class.Class)
	}
	s := &Searcher{
		models: server.InfoOf(schema.ModuleName).Models, reviewed: duplicates.IsReviewed(class),
		hidesDuplicates: options.HideDuplicates,
	}
	s.vector = searchVector(class, layout.Settings.QuestionProperties[0])
	if s.reader, err = layout.reader(ctx, client); err != nil {
		return nil, err
	}
	return s, cmp.Or(s.useBodies(ctx, options),
		s.show(options.Show), s.filter(options.Where), s.useIDs(options.IDProperty))
}

func (s *Searcher) useBodies(ctx context.Context, options Options) (err error) {
	properties := s.Settings.QuestionProperties
	switch {
	case s.skipsBodyProperty() && options.DetectBodies:
		s.addedBodies, err = s.hasBodies(ctx)
	case s.skipsBodyProperty():
		s.addedBodies = options.Bodies
	case options.Bodies && len(properties) == 1 && properties[0] != weaviate.BodyProperty:
		return fmt.Errorf("%s has no property %q with its questions' bodies; name the one that holds them with "+
			"`match2 enable --collection %[1]s --question-property %[3]s,PROPERTY`", s.class.Class,
			weaviate.BodyProperty, properties[0])
	}
	if s.addedBodies {
		s.Settings.QuestionProperties = append(slices.Clip(properties), weaviate.BodyProperty)
	}
	return err
}

// hasBodies reads the questions, because an import makes the property even for an archive without bodies.
func (s *Searcher) hasBodies(ctx context.Context) (bool, error) {
	body := schema.Settings{QuestionProperties: []string{weaviate.BodyProperty}}
	hasBody := func(question weaviate.Object) bool { return document.Question(body, asDocument(question)) != "" }
	for page, err := range s.client.Pages(ctx, s.class.Class, weaviate.BodyProperty) {
		if err != nil || slices.ContainsFunc(page, hasBody) {
			return err == nil, err
		}
	}
	return false, nil
}

// AddedBodies says that the options have added the bodies to what the collection's settings read.
func (s *Searcher) AddedBodies() bool { return s.addedBodies }

func (s *Searcher) skipsBodyProperty() bool {
	return schema.Text.Has(schema.Property(s.class, weaviate.BodyProperty)) &&
		!slices.Contains(s.Settings.QuestionProperties, weaviate.BodyProperty) &&
		s.Settings.Answer != schema.AnswerPath{Property: weaviate.BodyProperty}
}

// ReadsBodies says that a question's body is read after its title.
func (s *Searcher) ReadsBodies() bool {
	return slices.Index(s.Settings.QuestionProperties, weaviate.BodyProperty) > 0
}

// KeywordsOnly says that the collection has no vectorizer, so that BM25 alone finds the candidates.
func (s *Searcher) KeywordsOnly() bool { return s.vector.Module == "" }

// Model describes the named model, or the collection's if the name is empty.
func (s *Searcher) Model(name string) (reranker.Model, error) {
	model, err := findModel(s.models, cmp.Or(name, s.Settings.Model, reranker.DefaultModel))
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

// searchVector picks the unnamed vector, else the first that names the question as a source, else the first.
func searchVector(class *models.Class, questionProperty string) weaviate.Vector {
	vectors := weaviate.Vectors(class)
	switch {
	case len(vectors) == 0:
		return weaviate.Vector{}
	case vectors[0].Name == "" && len(class.VectorConfig) > 0:
		vectors[0].Name = "default" // as Weaviate calls it beside named ones
		return vectors[0]
	}
	return vectors[max(0, slices.IndexFunc(vectors, func(vector weaviate.Vector) bool {
		return slices.Contains(document.Strings(vector.Settings["properties"]), questionProperty)
	}))]
}
