package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/weaviate/weaviate/entities/models"

	"match2/internal/language"
	"match2/internal/weaviate"
	"match2/internal/weaviate/duplicates"
	"match2/schema"
)

// target is the pair of collections that an import fills.
type target struct {
	client             *weaviate.Client
	options            Options
	class, answerClass *models.Class    // As they are, or will be.
	missing            []*models.Class  // To be created, in this order.
	wordings           string           // The property that holds them, if the collection keeps any.
	empty              map[string]bool  // By collection: it, or its tenant, was not there when the import began.
	tokenizations      []string         // For new collections, the best first.
	hasBodies          bool             // Some public question of the archive has one.
	language           language.Profile // Of the questions that were read.
}

// inspect checks the server and the collections that exist. It changes nothing.
func inspect(ctx context.Context, client *weaviate.Client, options Options) (*target, error) {
	server, err := client.RequireModule(ctx, schema.ModuleName)
	if err != nil {
		return nil, err
	}
	t := &target{client: client, options: options, empty: map[string]bool{}}
	name, questions, err := t.resolve(ctx, options.Collection)
	if err != nil {
		return nil, err
	}
	answersName, answers, err := t.resolve(ctx, cmp.Or(options.AnswerCollection, answerCollection(name, questions)))
	if err != nil {
		return nil, err
	}
	if answersName == name {
		return nil, fmt.Errorf("questions and answers cannot share the collection %s; change --answer-collection", name)
	}
	vectorizer, err := chooseVectorizer(options.Vectorizer, slices.Sorted(maps.Keys(server.Modules)))
	if err != nil {
		return nil, err
	}
	multiTenant, readsBodies := client.Tenant() != "", slices.Contains(options.QuestionProperties, BodyProperty)
	if t.answerClass, err = t.plan(ctx, answers, answerDefinition(answersName, multiTenant)); err != nil {
		return nil, err
	}
	t.class, err = t.plan(ctx, questions, questionDefinition(name, answersName, vectorizer, multiTenant, readsBodies))
	if err != nil {
		return nil, err
	}
	if t.findWordings(); questions != nil {
		return t, cmp.Or(t.checkSettings(), t.adoptKeptTypes())
	}
	return t, nil
}

// CheckQuestionProperties refuses what an import cannot give a reranker to read.
func CheckQuestionProperties(names []string) error {
	if len(names) > 0 && !slices.Equal(names, []string{titleProperty}) &&
		!slices.Equal(names, []string{titleProperty, BodyProperty}) {
		return fmt.Errorf("--question-property is %q; give title, or title,body", strings.Join(names, ","))
	}
	return nil
}

// resolve returns a collection's own name, which tenants and links need in place of an alias, and its
// definition or nil.
func (t *target) resolve(ctx context.Context, given string) (string, *models.Class, error) {
	name, err := weaviate.CollectionName(given)
	if err != nil {
		return "", nil, err
	}
	switch class, err := t.client.Collection(ctx, name); {
	case errors.Is(err, weaviate.ErrNoCollection):
		return name, nil, nil
	case err != nil:
		return "", nil, err
	default:
		return class.Class, class, nil
	}
}

func answerCollection(name string, questions *models.Class) string {
	if questions != nil {
		if link := weaviate.Property(questions, answerReference); link != nil && weaviate.IsReference(link) {
			return link.DataType[0]
		}
	}
	if name == "Question" {
		return "Answer"
	}
	return name + "Answer"
}

func chooseVectorizer(chosen string, modules []string) (string, error) {
	switch {
	case chosen == "" && slices.Contains(modules, defaultVectorizer):
		return defaultVectorizer, nil
	case chosen == "" || chosen == noVectorizer:
		return noVectorizer, nil
	case !slices.Contains(modules, chosen):
		return "", fmt.Errorf("--vectorizer names %q, but the server's modules are %s; enable it, "+
			"or pass one of those or none",
			chosen, strings.Join(modules, ", "))
	}
	return chosen, nil
}

// plan notes a missing collection for creation, and checks that an existing one can hold the objects.
func (t *target) plan(ctx context.Context, existing, wanted *models.Class) (*models.Class, error) {
	if existing == nil {
		t.missing, t.empty[wanted.Class] = append(t.missing, wanted), true
		return wanted, nil
	}
	for _, property := range wanted.Properties {
		actual := weaviate.Property(existing, property.Name)
		if slices.Contains(optionalProperties, property.Name) &&
			(actual == nil || property.Name == duplicates.DefaultWordingsProperty) {
			continue
		}
		if actual == nil || !slices.Contains(actual.DataType, property.DataType[0]) {
			return nil, fmt.Errorf("the collection %s has no property %s of type %s; add it, "+
				"or import into a new --collection",
				existing.Class, property.Name, property.DataType[0])
		}
	}
	if err := t.client.CheckTenancy(existing); err != nil || t.client.Tenant() == "" {
		return existing, err
	}
	hasTenant, err := t.client.HasTenant(ctx, existing.Class)
	t.empty[existing.Class] = !hasTenant
	return existing, err
}

func (t *target) checkSettings() error {
	questions := t.class
	if chosen := t.options.Vectorizer; chosen != "" && chosen != cmp.Or(questions.Vectorizer, noVectorizer) {
		return fmt.Errorf("the collection %s exists, and its vectorizer cannot be changed to %s; "+
			"leave out --vectorizer, or import into a new --collection", questions.Class, chosen)
	}
	settings, err := schema.SettingsOf(questions)
	if err != nil {
		return err
	}
	if err := t.checkLanguageFlags(settings); err != nil {
		return err
	}
	if chosen := t.options.QuestionProperties; len(chosen) > 0 && !slices.Equal(chosen, settings.QuestionProperties) {
		return fmt.Errorf("the collection %s exists, and is reranked on other properties; "+
			"leave out --question-property, or run `match2 enable --collection %[1]s --question-property %s`",
			questions.Class, strings.Join(chosen, ","))
	}
	if settings.Answer != (schema.AnswerPath{Reference: answerReference, Property: BodyProperty}) {
		t.options.note("%s will not use the imported answers until its %s setting \"answer\" is \"%s.%s\"",
			questions.Class, schema.ModuleName, answerReference, BodyProperty)
	}
	return nil
}

func (t *target) create(ctx context.Context) error {
	if t.hasBodies && len(t.options.QuestionProperties) == 0 && slices.Contains(t.missing, t.class) {
		settings := weaviate.SettingsOf(t.class.ModuleConfig, schema.ModuleName)
		settings["questionProperties"] = []any{titleProperty, BodyProperty}
	}
	if err := t.suit(ctx); err != nil {
		return err
	}
	t.noteLanguage(ctx)
	if err := t.prepareWordings(ctx); err != nil {
		return err
	}
	if err := t.addKept(ctx); err != nil || t.options.DryRun {
		return err
	}
	for _, class := range t.missing {
		if err := t.createTokenized(ctx, class); err != nil {
			return fmt.Errorf("creating the collection %s: %w", class.Class, err)
		}
		t.options.note("created the collection %s", class.Class)
		if class == t.class && t.tokenizations[0] != models.PropertyTokenizationWord {
			t.options.note("the keyword search of %s has the tokenization %s", class.Class, t.tokenizations[0])
		}
		if class == t.class && class.Vectorizer == noVectorizer {
			t.options.note("%s has no vectorizer, so searches will find their candidates by keywords only", class.Class)
		}
	}
	if t.client.Tenant() == "" {
		return nil
	}
	for _, collection := range []string{t.answerClass.Class, t.class.Class} {
		if err := t.client.EnsureTenant(ctx, collection); err != nil {
			return fmt.Errorf("adding the tenant to %s: %w", collection, err)
		}
	}
	return nil
}
