package importer

import (
	"context"
	"fmt"
	"slices"

	"match2/internal/document"
	"match2/internal/weaviate"
	"match2/internal/weaviate/duplicates"
)

func (t *target) duplicates() duplicates.Collection {
	return duplicates.Collection{
		Client: t.client, Class: t.class, DryRun: t.options.DryRun, CopyLinked: t.options.CopyDuplicates,
		OnNote: t.options.OnNote,
	}
}

// prepareWordings changes a collection only if asked: the new setting changes its scores, and nodes of
// earlier releases refuse it.
func (t *target) prepareWordings(ctx context.Context) (err error) {
	if t.options.Wordings {
		err = t.duplicates().KeepWordings(ctx)
	}
	t.findWordings()
	return err
}

func (t *target) findWordings() {
	if weaviate.Property(t.class, duplicates.BorrowedProperty) != nil {
		t.wordings = t.duplicates().WordingsProperty()
	}
}

// addWordings puts the archive's wordings before those that the question has from its duplicates, which stay.
func (t *target) addWordings(wanted properties, e *entry) {
	if t.wordings != "" && !e.Lacks.Wordings {
		borrowed := duplicates.Without(document.Strings(e.stored[duplicates.BorrowedProperty]), e.Wordings)
		wanted[t.wordings] = listOrNil(slices.Concat(e.Wordings, borrowed))
		wanted[duplicates.BorrowedProperty] = listOrNil(borrowed)
	}
}

func (r *run) noteLinks(e *entry) {
	r.lostWordings = r.lostWordings || r.wordings == "" && !r.options.Wordings && len(e.Wordings) > 0
	r.mayLink = r.mayLink || e.stored[DuplicatesProperty] != nil || e.stored[duplicates.BorrowedProperty] != nil
}

// settleDuplicates reads the whole collection, as a duplicate and its original need not come in the same file.
func (r *run) settleDuplicates(ctx context.Context) (err error) {
	mayChange := r.options.CopyDuplicates || r.mayLink || r.totals.Deleted+r.totals.Removed > 0
	concerned := r.wordings != "" && mayChange || duplicates.IsReviewed(r.class)
	if !concerned || r.options.DryRun {
		return nil
	}
	if r.totals.Reworded, err = r.duplicates().Settle(ctx); err != nil {
		return fmt.Errorf("giving the originals their duplicates' wordings: %w", err)
	}
	return nil
}
