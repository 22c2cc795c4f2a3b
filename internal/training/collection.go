package training

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"strings"

	"github.com/spf13/cast"
	"github.com/weaviate/weaviate/entities/models"

	"match2/internal/dataset/archive"
	"match2/internal/document"
	"match2/internal/weaviate"
	"match2/internal/weaviate/collection"
	"match2/internal/weaviate/duplicates"
	"match2/schema"
)

// Collection is a live one. Properties that are not named are those that match2 import makes, where it has them.
type Collection struct {
	Name                 string
	Settings             collection.Settings // laid over the collection's own
	ID, Body, Duplicates string
	Model                string // Questions sets it to the one that the collection reranks with.
}

// Questions yields each stored question with the answer that a rerank would use first. An error ends the sequence.
func (c *Collection) Questions(
	ctx context.Context, client *weaviate.Client,
) (iter.Seq2[archive.Question, error], error) {
	class, err := client.Collection(ctx, c.Name)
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
	layout, err := c.Settings.Over(class, collections.Lookup)
	if err != nil {
		return nil, err
	}
	c.Model = layout.Settings.Model
	guessed := collection.GuessQuestion(class, layout.Written["answer"])["questionProperties"]
	if names, _ := guessed.([]string); c.Body == "" && len(names) > 1 {
		c.Body = names[1]
	}
	extra, err := c.resolveProperties(class)
	if err != nil {
		return nil, err
	}
	return func(yield func(archive.Question, error) bool) {
		seen := map[string]bool{}
		for page, err := range layout.Questions(ctx, client, extra...) {
			if err != nil {
				yield(archive.Question{}, err)
				return
			}
			for _, stored := range page {
				question := c.question(layout.Settings, stored)
				if seen[question.ID] {
					yield(archive.Question{}, fmt.Errorf("two questions have the %s %q; "+
						"name a property of unique ids with --id-property", c.ID, question.ID))
					return
				}
				if seen[question.ID] = true; question.Title != "" && !yield(question, nil) {
					return
				}
			}
		}
	}, nil
}

func (c *Collection) resolveProperties(class *models.Class) (found []string, err error) {
	for imported, name := range map[string]*string{
		document.IDProperty: &c.ID, weaviate.BodyProperty: &c.Body, document.LinksProperty: &c.Duplicates,
	} {
		switch property := schema.Property(class, cmp.Or(*name, imported)); {
		case property != nil && !schema.Reference.Has(property) && len(property.NestedProperties) == 0:
			*name, found = property.Name, append(found, property.Name)
		case *name != "":
			return nil, fmt.Errorf("%s has no property %q of text, numbers or UUIDs", class.Class, *name)
		}
	}
	if schema.Property(class, duplicates.BorrowedProperty) != nil {
		found = append(found, duplicates.BorrowedProperty)
	}
	return found, nil
}

func (c *Collection) question(settings schema.Settings, stored collection.Question) archive.Question {
	settings.QuestionProperties = []string{c.Body}
	question := archive.Question{
		ID:         cmp.Or(append(idsOf(stored.Object[c.ID]), stored.ID())...),
		Title:      stored.Document.Question,
		Body:       document.Question(settings, document.Object{Properties: stored.Object}),
		Duplicates: idsOf(stored.Object[c.Duplicates]),
	}
	// Where the question starts with the body, as when the title is blank, a pair of the two would be one text twice.
	if strings.HasPrefix(question.Title, question.Body) {
		question.Body = ""
	}
	for _, id := range idsOf(stored.Object[document.OriginalsProperty]) {
		question.Label(id, true)
	}
	for _, id := range idsOf(stored.Object[document.RejectedProperty]) {
		question.Label(id, false)
	}
	// The wordings that came from duplicates are those duplicates, which are read themselves.
	settings.Wordings = duplicates.BorrowedProperty
	borrowed := document.Builder{Settings: settings}.Build(document.Object{Properties: stored.Object}, nil)
	question.Wordings = duplicates.Without(stored.Document.Wordings, borrowed.Wordings)
	if answers := stored.Document.Answers; len(answers) > 0 {
		question.Answer = answers[0]
	}
	return question
}

// idsOf takes a text, a number or a list of either.
func idsOf(value any) []string {
	if id := cast.ToString(value); id != "" {
		return []string{id}
	}
	return cast.ToStringSlice(value)
}
