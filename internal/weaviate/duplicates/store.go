package duplicates

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"match2/internal/weaviate"
	"match2/schema"
)

// Settle brings the wordings and marks in step with the links and decisions. It returns how many questions it changed.
func (c Collection) Settle(ctx context.Context) (changed int, err error) {
	g, err := c.load(ctx, nil)
	if err != nil {
		return 0, err
	}
	return c.store(ctx, g)
}

func (c Collection) store(ctx context.Context, g *graph) (changed int, err error) {
	g.derive()
	wordings := c.WordingsProperty()
	if schema.Property(c.Class, BorrowedProperty) == nil {
		wordings = ""
	}
	writes, ctx := errgroup.WithContext(ctx)
	writes.SetLimit(weaviate.RequestsAtOnce)
	for _, id := range slices.Sorted(maps.Keys(g.questions)) {
		q := g.questions[id]
		changes := q.changes(wordings)
		if len(changes) == 0 {
			continue
		}
		if changed++; !c.DryRun {
			writes.Go(func() error {
				if err := c.Client.Update(ctx, c.Class, q.uuid, changes); err != nil {
					return fmt.Errorf("changing question %q: %w; the same command finishes what was begun", q.id, err)
				}
				return nil
			})
		}
	}
	return changed, writes.Wait()
}

// changes returns the properties that are stored otherwise.
// One that is empty or false is removed, as if it had never been set.
func (q *question) changes(wordingsProperty string) map[string]any {
	changes := map[string]any{}
	compare := func(name string, stored, wanted []string) {
		if !slices.Equal(stored, wanted) {
			if changes[name] = nil; len(wanted) > 0 {
				changes[name] = wanted
			}
		}
	}
	compare(OriginalsProperty, q.stored.originals, q.originals)
	compare(RejectedProperty, q.stored.rejected, q.rejected)
	if wordingsProperty != "" {
		compare(wordingsProperty, q.stored.wordings, q.wordings)
		compare(BorrowedProperty, q.stored.borrowed, q.borrowed)
	}
	if q.marked != q.stored.marked {
		if changes[MarkProperty] = nil; q.marked {
			changes[MarkProperty] = true
		}
	}
	return changes
}
