package enable

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/weaviate/weaviate/entities/models"

	"match2/internal/weaviate"
	"match2/internal/weaviate/collection"
)

// descriptionPrefix marks a reference as ours to fill. The links' source follows it.
const descriptionPrefix = "Filled by match2 enable --link-from "

// linker gives each question a link to every answer that links to it.
type linker struct {
	options            Options
	questions, answers *models.Class
	forward, backward  string // the question's reference, and the answer's
	forwardIsNew       bool
}

func newLinker(
	questions *models.Class, collections weaviate.Collections, settings collection.Settings, options Options,
) (*linker, error) {
	collection, backward, _ := strings.Cut(options.LinkFrom, ".")
	path, _ := settings["answer"].(string)
	forward, _, isReference := strings.Cut(path, ".")
	answers, existing := collections[collection], weaviate.Property(questions, forward)
	switch {
	case answers == nil:
		return nil, fmt.Errorf("--link-from must be COLLECTION.REFERENCE, such as Answer.question, "+
			"and there is no collection %q", collection)
	case !leadsTo(weaviate.Property(answers, backward), questions):
		return nil, fmt.Errorf("%s has no reference %q to %s; check --link-from", collection, backward, questions.Class)
	case !isReference || !weaviate.IsPropertyName(forward):
		return nil, fmt.Errorf("--link-from fills the reference that --answer names, as in answers.body, "+
			"but --answer is %q", path)
	case existing != nil && !leadsTo(existing, answers):
		return nil, fmt.Errorf("%s.%s is not a reference to %s; name a new one in --answer", questions.Class, forward,
			collection)
	case answers.Class == questions.Class && forward == backward:
		return nil, fmt.Errorf("%s already leads from answers to questions; name a new reference in --answer", forward)
	case weaviate.IsMultiTenant(answers) != weaviate.IsMultiTenant(questions):
		return nil, fmt.Errorf("only one of %s and %s has tenants, and Weaviate cannot link those both ways",
			questions.Class, collection)
	case existing != nil && existing.Description != descriptionPrefix+options.LinkFrom && !options.LinkExisting:
		// It may hold a choice, such as the accepted answer, which added links would bury for good.
		return nil, fmt.Errorf("%s.%s was not made by --link-from %s, and is left as it is; "+
			"name a new reference in --answer, "+
			"or give --link-existing to add every answer to this one", questions.Class, forward, options.LinkFrom)
	}
	return &linker{options, questions, answers, forward, backward, existing == nil}, nil
}

func leadsTo(property *models.Property, class *models.Class) bool {
	return property != nil && slices.Contains(property.DataType, class.Class)
}

func (l *linker) definition() *models.Property {
	return &models.Property{Name: l.forward, Description: descriptionPrefix + l.options.LinkFrom,
		DataType: []string{l.answers.Class}}
}

// withReference returns the questions' definition as it will be.
func (l *linker) withReference() *models.Class {
	class := *l.questions
	if l.forwardIsNew {
		class.Properties = append(slices.Clone(class.Properties), l.definition())
	}
	return &class
}

// fill adds only links that are missing, so it can be run again. It returns their number.
func (l *linker) fill(ctx context.Context, client *weaviate.Client) (linked int, err error) {
	tenants, err := collection.Tenants(ctx, client, l.answers, l.questions)
	if err != nil {
		return 0, err
	}
	var present []string
	if !l.forwardIsNew {
		present = []string{weaviate.Reference(l.forward, l.answers.Class)}
	}
	pages := func(client *weaviate.Client) iter.Seq2[[]weaviate.Object, error] {
		return client.Pages(ctx, l.answers.Class, weaviate.Reference(l.backward, l.questions.Class, present...))
	}
	if l.forwardIsNew && !l.options.DryRun {
		if err := tenants.CheckAccess(ctx, l.questions, pages); err != nil {
			return 0, err
		}
		if err := client.AddProperty(ctx, l.questions.Class, l.definition()); err != nil {
			return 0, err
		}
	}
	read := 0
	err = tenants.Each(l.options.OnSkip, func(client *weaviate.Client) error {
		for answers, err := range pages(client) {
			if err != nil {
				return err
			}
			added, err := l.add(ctx, client, l.missing(answers))
			if err != nil {
				return err
			}
			linked, read = linked+added, read+len(answers)
			l.options.OnProgress(read)
		}
		return nil
	})
	return linked, err
}

func (l *linker) missing(answers []weaviate.Object) (links []weaviate.Link) {
	for _, answer := range answers {
		for _, question := range answer.Linked(l.backward) {
			link := weaviate.Link{
				FromCollection: l.questions.Class, FromID: question.ID(), Reference: l.forward,
				ToCollection: l.answers.Class, ToID: answer.ID(),
			}
			exists := slices.ContainsFunc(question.Linked(l.forward), func(o weaviate.Object) bool {
				return o.ID() == answer.ID()
			})
			if !exists && !slices.Contains(links, link) {
				links = append(links, link)
			}
		}
	}
	return links
}

func (l *linker) add(ctx context.Context, client *weaviate.Client, links []weaviate.Link) (added int, err error) {
	if l.options.DryRun {
		return len(links), nil
	}
	refusals, err := client.AddLinks(ctx, links)
	for i, refusal := range refusals {
		if refusal == nil {
			added++
		} else {
			l.options.OnSkip(client.InTenant(fmt.Errorf("question %s, answer %s: %w", links[i].FromID, links[i].ToID,
				refusal)))
		}
	}
	return added, err
}
