package collection

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"match2/internal/document"
	"match2/internal/weaviate"
)

const objectReadsAtOnce = 8

// needsBeacons says whether GraphQL cannot follow the reference as the module does. It groups the objects of several
// collections by collection, fails on a link from a tenant to a collection without tenants, and is closed to some keys.
func (r reader) needsBeacons() bool {
	return len(r.answers) > 1 ||
		len(r.answers) == 1 && (r.confined || weaviate.IsMultiTenant(r.class) != weaviate.IsMultiTenant(r.answers[0]))
}

// followBeacons gives each question its reference as GraphQL should have, at the cost of a request for each object.
func (r reader) followBeacons(ctx context.Context, questions []Object) error {
	reads, ctx := errgroup.WithContext(ctx)
	reads.SetLimit(objectReadsAtOnce)
	for _, question := range questions {
		reads.Go(func() (err error) {
			question[r.settings.Answer.Reference], err = r.linkedAnswers(ctx, question.ID())
			return err
		})
	}
	return reads.Wait()
}

func (r reader) linkedAnswers(ctx context.Context, questionID string) (answers []any, err error) {
	question, err := readObject(ctx, r.client, r.class.Class, questionID)
	if err != nil {
		return nil, err
	}
	for _, link := range question.list(r.settings.Answer.Reference) {
		for _, class := range r.answers {
			for _, target := range document.Targets(link.text("beacon"), class) {
				answer, err := readObject(ctx, r.clientFor(class), target.ClassName, target.ID)
				if err != nil {
					return nil, err
				}
				answers = append(answers, map[string]any(answer))
			}
		}
	}
	return answers, nil
}

// readObject gives a stored object the shape of a GraphQL result. A deleted one reads as empty.
func readObject(ctx context.Context, client *weaviate.Client, collection, id string) (Object, error) {
	stored, err := client.Object(ctx, collection, id)
	if errors.Is(err, weaviate.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	object, _ := stored.Properties.(map[string]any)
	if object != nil {
		object[additionalField] = map[string]any{"id": id}
	}
	return object, nil
}
