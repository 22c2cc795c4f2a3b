package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weaviate/weaviate/entities/models"

	"match2/internal/weaviate"
	"match2/schema"
)

// target is the pair of collections that an import fills.
type target struct {
	client             *weaviate.Client
	options            Options
	questions, answers string
	missing            []*models.Class // To be created, in this order.
	keepsDuplicates    bool
}

// inspect checks the server and the collections that exist. It changes nothing.
func inspect(ctx context.Context, client *weaviate.Client, options Options) (*target, error) {
	modules, err := client.RequireModule(ctx, schema.ModuleName)
	if err != nil {
		return nil, err
	}
	t := &target{client: client, options: options}
	if t.questions, err = weaviate.CollectionName(options.Collection); err != nil {
		return nil, err
	}
	questions, err := t.lookUp(ctx, t.questions)
	if err != nil {
		return nil, err
	}
	if t.answers, err = t.answerCollection(questions); err != nil {
		return nil, err
	}
	answers, err := t.lookUp(ctx, t.answers)
	if err != nil {
		return nil, err
	}
	vectorizer, err := chooseVectorizer(options.Vectorizer, modules)
	if err != nil {
		return nil, err
	}
	multiTenant := client.Tenant() != ""
	if err := t.plan(answers, answerDefinition(t.answers, multiTenant)); err != nil {
		return nil, err
	}
	if err := t.plan(questions, questionDefinition(t.questions, t.answers, vectorizer, multiTenant)); err != nil {
		return nil, err
	}
	t.keepsDuplicates = questions == nil || weaviate.Property(questions, DuplicatesProperty) != nil
	if questions != nil {
		return t, t.checkSettings(questions)
	}
	return t, nil
}

// lookUp returns nil for a collection that does not exist.
func (t *target) lookUp(ctx context.Context, name string) (*models.Class, error) {
	class, err := t.client.Collection(ctx, name)
	if errors.Is(err, weaviate.ErrNoCollection) {
		class, err = nil, nil
	}
	return class, err
}

func (t *target) answerCollection(questions *models.Class) (string, error) {
	fallback := t.questions + "Answer"
	if t.questions == "Question" {
		fallback = "Answer"
	}
	if questions != nil {
		link := weaviate.Property(questions, answerReference)
		if link != nil && weaviate.IsReference(link) {
			fallback = link.DataType[0]
		}
	}
	name, err := weaviate.CollectionName(cmp.Or(t.options.AnswerCollection, fallback))
	if name == t.questions {
		return "", fmt.Errorf("questions and answers cannot share the collection %s; change --answer-collection", name)
	}
	return name, err
}

func chooseVectorizer(chosen string, modules []string) (string, error) {
	switch {
	case chosen == "" && slices.Contains(modules, defaultVectorizer):
		return defaultVectorizer, nil
	case chosen == "" || chosen == noVectorizer:
		return noVectorizer, nil
	case !slices.Contains(modules, chosen):
		return "", fmt.Errorf("--vectorizer names %q, but the server's modules are %s; enable it, or pass one of those or none",
			chosen, strings.Join(modules, ", "))
	}
	return chosen, nil
}

// plan notes a missing collection for creation, and checks that an existing one can hold the objects.
func (t *target) plan(existing, wanted *models.Class) error {
	if existing == nil {
		t.missing = append(t.missing, wanted)
		return nil
	}
	for _, property := range wanted.Properties {
		actual := weaviate.Property(existing, property.Name)
		if actual == nil && property.Name == DuplicatesProperty {
			continue // Searching does not need it.
		}
		if actual == nil || !slices.Contains(actual.DataType, property.DataType[0]) {
			return fmt.Errorf("the collection %s has no property %s of type %s; add it, or import into a new --collection",
				existing.Class, property.Name, property.DataType[0])
		}
	}
	return t.client.CheckTenancy(existing)
}

func (t *target) checkSettings(questions *models.Class) error {
	if chosen := t.options.Vectorizer; chosen != "" && chosen != cmp.Or(questions.Vectorizer, noVectorizer) {
		return fmt.Errorf("the collection %s exists, and its vectorizer cannot be changed to %s; "+
			"leave out --vectorizer, or import into a new --collection", questions.Class, chosen)
	}
	settings, err := schema.SettingsOf(questions)
	if err != nil {
		return err
	}
	if settings.Answer != (schema.AnswerPath{Reference: answerReference, Property: BodyProperty}) {
		t.options.note("%s will not use the imported answers until its %s setting \"answer\" is \"%s.%s\"",
			questions.Class, schema.ModuleName, answerReference, BodyProperty)
	}
	return nil
}

func (t *target) create(ctx context.Context) error {
	for _, class := range t.missing {
		if err := t.client.CreateCollection(ctx, class); err != nil {
			return fmt.Errorf("creating the collection %s: %w", class.Class, err)
		}
		t.options.note("created the collection %s", class.Class)
		if class.Class == t.questions && class.Vectorizer == noVectorizer {
			t.options.note("%s has no vectorizer, so searches will find their candidates by keywords only", class.Class)
		}
	}
	if t.client.Tenant() == "" {
		return nil
	}
	for _, collection := range []string{t.answers, t.questions} {
		if err := t.client.EnsureTenant(ctx, collection); err != nil {
			return fmt.Errorf("adding the tenant to %s: %w", collection, err)
		}
	}
	return nil
}
