package enable

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/weaviate/weaviate/entities/models"

	"match2/internal/weaviate"
	"match2/schema"
)

// descriptionPrefix marks a reference as ours to fill. The links' source follows it.
const descriptionPrefix = "Filled by match2 enable --link-from "

// linker gives each question a link to every answer that links to it.
type linker struct {
	*run
	answers           *models.Class
	forward, backward string           // the question's reference, and the answer's
	added             *models.Property // the forward reference, if it is new
	isOurs            bool             // An earlier run made the forward reference.
	read              int              // answers
}

// planLinks adds a new reference to the run's definition, so that the settings can be checked before it is made.
func (r *run) planLinks(collections weaviate.Collections) (*linker, error) {
	collection, backward, _ := strings.Cut(r.LinkFrom, ".")
	path, _ := r.Now.Settings["answer"].(string)
	forward, _, isReference := strings.Cut(path, ".")
	questions, answers, existing := r.class, collections[collection], schema.Property(r.class, forward)
	description := descriptionPrefix + r.LinkFrom
	isOurs := existing != nil && existing.Description == description
	switch {
	case answers == nil:
		return nil, fmt.Errorf("--link-from must be COLLECTION.REFERENCE, such as Answer.question, "+
			"and there is no collection %q", collection)
	case !leadsTo(schema.Property(answers, backward), questions):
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
	case existing != nil && !isOurs && !r.LinkExisting:
		// It may hold a choice, such as the accepted answer, which added links would bury for good.
		return nil, fmt.Errorf("%s.%s was not made by --link-from %s, and is left as it is; "+
			"name a new reference in --answer, or give --link-existing to add every answer to this one",
			questions.Class, forward, r.LinkFrom)
	}
	l := &linker{run: r, answers: answers, forward: forward, backward: backward, isOurs: isOurs}
	if existing == nil {
		l.added = &models.Property{Name: forward, Description: description, DataType: []string{answers.Class}}
		questions.Properties = append(questions.Properties, l.added)
	}
	return l, nil
}

func leadsTo(property *models.Property, class *models.Class) bool {
	return property != nil && slices.Contains(property.DataType, class.Class)
}

// fill adds the links that are missing, and removes those of answers that have moved, so it can be run again.
func (l *linker) fill(ctx context.Context) error {
	l.Status.Start("Reading answers", -1)
	defer l.Status.Stop()
	tenants, err := l.client.Tenants(ctx, l.answers, l.class)
	if err != nil {
		return err
	}
	if l.added != nil && !l.DryRun {
		if err := l.addReference(ctx, tenants.Active); err != nil {
			return err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(tenants.Inactive)) {
		l.Status.Skip(fmt.Errorf("the tenant %s of %s is not active; activate it, "+
			"and run this again with --tenant %[1]s", name, tenants.Inactive[name]))
	}
	for _, client := range tenants.Active {
		err := l.addLinks(ctx, client)
		if err == nil && l.isOurs {
			err = l.removeLinks(ctx, client)
		}
		if err != nil {
			return client.InTenant(err)
		}
	}
	return nil
}

// addReference first tries the key's rights in one tenant, because Weaviate can never remove a property.
func (l *linker) addReference(ctx context.Context, tenants []*weaviate.Client) error {
	for _, first := range tenants[:min(1, len(tenants))] {
		_, err := first.Page(ctx, l.answers.Class, `after: ""`, weaviate.Reference(l.backward, l.class.Class))
		if err = cmp.Or(err, first.CheckMayWrite(ctx, l.class.Class)); err != nil {
			return first.InTenant(err)
		}
	}
	return l.client.AddProperty(ctx, l.class.Class, l.added)
}

func (l *linker) link(question, answer weaviate.Object) weaviate.Link {
	return weaviate.Link{
		FromCollection: l.class.Class, FromID: question.ID(), Reference: l.forward,
		ToCollection: l.answers.Class, ToID: answer.ID(),
	}
}

func linksTo(from weaviate.Object, reference string, to weaviate.Object) bool {
	return slices.ContainsFunc(from.Linked(reference), func(o weaviate.Object) bool { return o.ID() == to.ID() })
}

func (l *linker) addLinks(ctx context.Context, client *weaviate.Client) error {
	present := ""
	if l.added == nil {
		present = weaviate.Reference(l.forward, l.answers.Class)
	}
	questions := weaviate.Reference(l.backward, l.class.Class, present)
	for answers, err := range client.Pages(ctx, l.answers.Class, questions) {
		var links []weaviate.Link
		for _, answer := range answers {
			for _, question := range answer.Linked(l.backward) {
				link := l.link(question, answer)
				if !linksTo(question, l.forward, answer) && !slices.Contains(links, link) {
					links = append(links, link)
				}
			}
		}
		refusals := make([]error, len(links))
		if err == nil && !l.DryRun {
			refusals, err = client.AddLinks(ctx, links)
		}
		if err != nil {
			return err
		}
		for i, refusal := range refusals {
			if refusal == nil {
				l.Linked++
				continue
			}
			refusal = fmt.Errorf("question %s, answer %s: %w", links[i].FromID, links[i].ToID, refusal)
			l.Status.Skip(client.InTenant(refusal))
		}
		l.read += len(answers)
		l.Status.AdvanceTo(l.read)
	}
	return nil
}

// removeLinks keeps the link to an answer that links to no question, as an application may have added it.
func (l *linker) removeLinks(ctx context.Context, client *weaviate.Client) error {
	answers := weaviate.Reference(l.forward, l.answers.Class, weaviate.Reference(l.backward, l.class.Class))
	for questions, err := range client.Pages(ctx, l.class.Class, answers) {
		for _, question := range questions {
			for _, answer := range question.Linked(l.forward) {
				if err != nil || len(answer.Linked(l.backward)) == 0 || linksTo(answer, l.backward, question) {
					continue
				}
				if l.Unlinked++; !l.DryRun {
					err = client.RemoveLink(ctx, l.link(question, answer))
				}
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}
