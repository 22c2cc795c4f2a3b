package warm

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"golang.org/x/sync/errgroup"

	"match2/internal/document"
	"match2/internal/weaviate"
	"match2/internal/weaviate/collection"
	"match2/reranker"
)

// documents yields a tenant's questions page by page, as they are scored. An error ends the sequence.
type documents func(context.Context, *weaviate.Client) iter.Seq2[[]reranker.Document, error]

// toReplicas reads the texts here, and sends them all to each group of replicas, which divides them.
// Only the module's queries name their tenant to a replica.
func toReplicas(client *weaviate.Client, read documents, groups []reranker.Warmer, models []string, byTenant bool) route {
	return func(ctx context.Context, tenant string) iter.Seq2[page, error] {
		return mapped(read(ctx, client.AsTenant(tenant)), func(documents []reranker.Document) (page, error) {
			request := reranker.WarmRequest{Models: models, Candidates: reranker.CandidatesOf(documents)}
			if byTenant {
				request.Tenant = tenant
			}
			return untilFinished(ctx, func() (page, error) {
				reports := make([][]reranker.WarmReport, len(groups))
				var asking errgroup.Group
				for i, group := range groups {
					asking.Go(func() (err error) {
						reports[i], err = group.Warm(ctx, request)
						return err
					})
				}
				err := asking.Wait()
				return page{questions: len(documents), scorers: slices.Concat(reports...)}, err
			})
		})
	}
}

func linkedDocuments(layout collection.Layout) documents {
	return func(ctx context.Context, client *weaviate.Client) iter.Seq2[[]reranker.Document, error] {
		return mapped(layout.Questions(ctx, client), func(questions []collection.Question) (read []reranker.Document, _ error) {
			for _, question := range questions {
				read = append(read, question.Document)
			}
			return read, nil
		})
	}
}

// combinedDocuments reads the stored values, stale or not, because those are what a stock reranker sends.
func combinedDocuments(name, property string) documents {
	return func(ctx context.Context, client *weaviate.Client) iter.Seq2[[]reranker.Document, error] {
		return mapped(client.Pages(ctx, name, property), func(objects []weaviate.Object) (read []reranker.Document, _ error) {
			for _, object := range objects {
				text, _ := object[property].(string)
				split, err := document.Split(text)
				if err != nil {
					return nil, fmt.Errorf("question %s: %w", object.ID(), err)
				}
				read = append(read, split)
			}
			return read, nil
		})
	}
}

func mapped[From, To any](pages iter.Seq2[From, error], convert func(From) (To, error)) iter.Seq2[To, error] {
	return func(yield func(To, error) bool) {
		for from, err := range pages {
			var to To
			if err == nil {
				to, err = convert(from)
			}
			if !yield(to, err) || err != nil {
				return
			}
		}
	}
}
