package duplicates

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"match2/internal/document"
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

func (c Collection) store(ctx context.Context, g *graph) (int, error) {
	if c.DryRun {
		return 0, nil
	}
	g.derive()
	wordings := c.WordingsProperty()
	if schema.Property(c.Class, BorrowedProperty) == nil {
		wordings = ""
	}
	changed := slices.DeleteFunc(g.existing(slices.Sorted(maps.Keys(g.questions))), func(q *question) bool {
		return len(q.changes(wordings)) == 0
	})
	return len(changed), weaviate.ForEach(ctx, changed, func(ctx context.Context, _ int, q *question) error {
		if err := c.Client.Update(ctx, c.Class, q.uuid, q.changes(wordings)); err != nil {
			return fmt.Errorf("changing question %q: %w; the same command finishes what was begun", q.id, err)
		}
		return nil
	})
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
	compare(document.OriginalsProperty, q.stored.originals, q.originals)
	compare(document.RejectedProperty, q.stored.rejected, q.rejected)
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
