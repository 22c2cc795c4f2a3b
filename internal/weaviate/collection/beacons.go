package collection

import (
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"

	"match2/internal/document"
	"match2/internal/weaviate"
)

const objectReadsAtOnce = 8

// needsBeacons says whether GraphQL cannot follow the reference as the module does. It groups the objects of several
// collections by collection, fails on a link from a tenant to a collection without tenants, and is closed to some keys.
func (r reader) needsBeacons() bool {
	if len(r.answers) != 1 {
		return len(r.answers) > 1
	}
	return r.tenantScoped || weaviate.IsMultiTenant(r.class) != weaviate.IsMultiTenant(r.answers[0])
}

// addAnswers completes the results of a query that selected scoredFields.
func (r reader) addAnswers(ctx context.Context, questions []weaviate.Object) error {
	if !r.needsBeacons() {
		return nil
	}
	return r.followBeacons(ctx, questions)
}

// followBeacons gives each question its reference as GraphQL should have, at the cost of a request for each object.
func (r reader) followBeacons(ctx context.Context, questions []weaviate.Object) error {
	reads, ctx := errgroup.WithContext(ctx)
	reads.SetLimit(objectReadsAtOnce)
	for _, question := range questions {
		reads.Go(func() (err error) {
			question[r.settings.Answer.Reference], err = r.linkedAnswers(ctx, question.ID())
			return err
		})
	}
	if err := reads.Wait(); err != nil {
		return fmt.Errorf("reading the answers: %w", err)
	}
	return nil
}

func (r reader) linkedAnswers(ctx context.Context, questionID string) (answers []any, err error) {
	question, err := r.client.Read(ctx, r.class.Class, questionID)
	if err != nil {
		return nil, err
	}
	for _, link := range question.List(r.settings.Answer.Reference) {
		for _, class := range r.answers {
			for _, target := range document.Targets(link.Text("beacon"), class) {
				answer, err := r.clientFor(class).Read(ctx, target.ClassName, target.ID)
				if err != nil {
					return nil, err
				}
				answers = append(answers, map[string]any(answer))
			}
		}
	}
	return answers, nil
}
