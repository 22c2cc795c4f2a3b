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

	"match2/internal/weaviate"
	"match2/internal/weaviate/duplicates"
	"match2/reranker"
	"match2/schema"
)

// inspect checks the server and the collections that exist. It changes nothing.
func (r *run) inspect(ctx context.Context) (err error) {
	if r.server, err = r.client.RequireModule(ctx, schema.ModuleName); err != nil {
		return err
	}
	name, questions, err := r.resolve(ctx, r.Collection)
	if err != nil {
		return err
	}
	answersName, answers, err := r.resolve(ctx, cmp.Or(r.AnswerCollection, answerCollection(name, questions)))
	modules, vectorizer := slices.Sorted(maps.Keys(r.server.Modules)), cmp.Or(r.Vectorizer, noVectorizer)
	switch {
	case err != nil:
		return err
	case answersName == name:
		return fmt.Errorf("questions and answers cannot share the collection %s; change --answer-collection", name)
	case r.Vectorizer == "" && slices.Contains(modules, weaviate.Transformers):
		vectorizer = weaviate.Transformers
	case vectorizer != noVectorizer && !slices.Contains(modules, vectorizer):
		return fmt.Errorf("--vectorizer names %q, but the server's modules are %s; enable it, or pass one or none",
			vectorizer, strings.Join(modules, ", "))
	}
	multiTenant := r.client.Tenant() != ""
	if r.answerClass, err = r.plan(ctx, answers, answerDefinition(answersName, multiTenant)); err != nil {
		return err
	}
	r.class, err = r.plan(ctx, questions, questionDefinition(name, answersName, vectorizer, multiTenant))
	if err != nil {
		return err
	}
	if r.findWordings(); questions != nil {
		return cmp.Or(r.checkSettings(), r.adoptKeptTypes())
	}
	return nil
}

func (r *run) findWordings() {
	if schema.Property(r.class, duplicates.BorrowedProperty) != nil {
		r.wordings = r.duplicates().WordingsProperty()
	}
}

// resolve returns a collection's own name, which tenants and links need in place of an alias, and its
// definition or nil.
func (r *run) resolve(ctx context.Context, given string) (string, *models.Class, error) {
	name, err := weaviate.CollectionName(given)
	if err != nil {
		return "", nil, err
	}
	switch class, err := r.client.Collection(ctx, name); {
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
		if link := schema.Property(questions, answerReference); link != nil && schema.Reference.Has(link) {
			return link.DataType[0]
		}
	}
	if name == "Question" {
		return "Answer"
	}
	return name + "Answer"
}

// plan notes a missing collection for creation, and checks that an existing one can hold the objects.
func (r *run) plan(ctx context.Context, existing, wanted *models.Class) (*models.Class, error) {
	if existing == nil {
		r.missing, r.empty[wanted.Class] = append(r.missing, wanted), true
		return wanted, nil
	}
	for _, property := range wanted.Properties {
		actual := schema.Property(existing, property.Name)
		if slices.Contains(optionalProperties, property.Name) &&
			(actual == nil || property.Name == duplicates.DefaultWordingsProperty) {
			continue
		}
		if actual == nil || !slices.Contains(actual.DataType, property.DataType[0]) {
			return nil, fmt.Errorf("the collection %s has no property %s of type %s; add it, "+
				"or import into a new --collection", existing.Class, property.Name, property.DataType[0])
		}
	}
	if err := r.client.CheckTenancy(existing); err != nil || r.client.Tenant() == "" {
		return existing, err
	}
	hasTenant, err := r.client.HasTenant(ctx, existing.Class)
	r.empty[existing.Class] = !hasTenant
	return existing, err
}

// checkSettings refuses the flags that an existing collection would ignore.
func (r *run) checkSettings() error {
	settings, err := schema.SettingsOf(r.class)
	if err != nil {
		return err
	}
	name, read := r.class.Class, strings.Join(r.QuestionProperties, ",")
	anew, enable := "import into a new --collection", "run `match2 enable --collection "+name
	for _, f := range []struct{ flag, chosen, actual, fix string }{
		{"vectorizer", r.Vectorizer, cmp.Or(r.class.Vectorizer, noVectorizer), anew},
		{"tokenization", r.Tokenization, schema.Property(r.class, titleProperty).Tokenization, anew},
		{"model", r.Model, cmp.Or(settings.Model, reranker.DefaultModel), enable + " --set model=" + r.Model + "`"},
		{"question-property", read, strings.Join(settings.QuestionProperties, ","),
			enable + " --question-property " + read + "`"},
	} {
		if f.chosen != "" && f.chosen != f.actual {
			return fmt.Errorf("the collection %s exists, and has another %s (%s); leave out --%[2]s, or %[4]s",
				name, f.flag, f.actual, f.fix)
		}
	}
	if settings.Answer != (schema.AnswerPath{Reference: answerReference, Property: bodyProperty}) {
		r.Status.Notef("%s will not use the imported answers until its %s setting \"answer\" is \"%s.%s\"",
			name, schema.ModuleName, answerReference, bodyProperty)
	}
	return nil
}

// create makes the collections, properties and tenants that are missing.
func (r *run) create(ctx context.Context) error {
	isNew := slices.Contains(r.missing, r.class)
	if isNew && (len(r.QuestionProperties) > 1 || r.QuestionProperties == nil && r.hasBodies) {
		settings := weaviate.SettingsOf(r.class.ModuleConfig, schema.ModuleName)
		settings["questionProperties"], settings["titleAlone"] = []any{titleProperty, bodyProperty}, true
	}
	if isNew && (r.language.Foreign() || r.Model != "") {
		if err := r.chooseModel(); err != nil {
			return err
		}
	}
	// A collection gains wordings only on request, as they change its scores.
	if r.noteLanguage(); r.wantsWordings() {
		if err := r.duplicates().KeepWordings(ctx); err != nil {
			return err
		}
		r.findWordings()
	}
	if kept := r.missingKept(); isNew {
		r.class.Properties = append(r.class.Properties, kept...)
	} else if err := r.duplicates().Add(ctx, kept...); err != nil {
		return err
	}
	if r.DryRun {
		return nil
	}
	for _, class := range r.missing {
		if err := r.createCollection(ctx, class); err != nil {
			return fmt.Errorf("creating the collection %s: %w", class.Class, err)
		}
	}
	if isNew && r.class.Vectorizer == noVectorizer {
		r.Status.Notef("%s has no vectorizer, so searches will find their candidates by keywords only", r.class.Class)
	}
	for _, class := range []*models.Class{r.answerClass, r.class} {
		if r.client.Tenant() != "" {
			if err := r.client.EnsureTenant(ctx, class.Class); err != nil {
				return fmt.Errorf("adding the tenant to %s: %w", class.Class, err)
			}
		}
	}
	return nil
}
