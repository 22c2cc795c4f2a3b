package importer

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/google/uuid"
)

// Pruning says which questions may be deleted because the archive lacks them.
type Pruning struct {
	IDPrefix string // Only questions whose ids start so belong to the archive.
	// Limit is the most that may go. At 0 it is a tenth of them; in a small archive, up to 10 and up to half.
	Limit int
	// Damaged says whether a part of the archive could not be read, so that its questions only seem to have left.
	Damaged func() bool
}

func (p Pruning) limit(stored int) int {
	if p.Limit > 0 {
		return p.Limit
	}
	return max(stored/10, min(10, stored/2))
}

// prune deletes nothing unless it may delete all that it finds.
func (r *run) prune(ctx context.Context) error {
	switch pruning := r.options.Prune; {
	case r.totals.Stored == 0 || pruning.Damaged != nil && pruning.Damaged():
		return errors.New("nothing was deleted, as rows that were skipped would pass for questions that have left; mend them, and import again")
	case r.empty[r.class.Class]:
		return nil
	}
	gone, stored, err := r.findGone(ctx)
	if err != nil {
		return fmt.Errorf("listing the stored questions: %w", err)
	}
	if r.options.DryRun {
		r.totals.Deleted = len(gone)
		for _, change := range gone {
			r.options.tell(change)
		}
	}
	if limit := r.options.Prune.limit(stored); len(gone) > limit {
		return fmt.Errorf("nothing was deleted: the archive lacks %d of the %d stored questions, more than the limit of %d, so it may be "+
			"cut short; if it is whole, pass --prune-limit %[1]d", len(gone), stored, limit)
	}
	if r.options.DryRun {
		return nil
	}
	for _, change := range gone {
		if err := r.delete(ctx, change.ID); err != nil {
			return fmt.Errorf("deleting question %q: %w", change.ID, err)
		}
		r.totals.Deleted++
		r.options.tell(change)
	}
	return nil
}

// findGone passes over objects that no import can have made.
func (r *run) findGone(ctx context.Context) (gone []Change, stored int, _ error) {
	for object, err := range r.client.Objects(ctx, r.class.Class) {
		if err != nil {
			return nil, 0, err
		}
		values, _ := object.Properties.(map[string]any)
		id, _ := values[SourceIDProperty].(string)
		if string(object.ID) != QuestionUUID(id) || !strings.HasPrefix(id, r.options.Prune.IDPrefix) {
			continue
		}
		if stored++; !r.seen[uuid.MustParse(QuestionUUID(id))] {
			title, _ := values[titleProperty].(string)
			gone = append(gone, Change{Action: Delete, ID: id, Title: title})
		}
	}
	return gone, stored, nil
}

// delete takes the answer first: after a break, only the question can show what is left to delete.
func (r *run) delete(ctx context.Context, id string) error {
	if err := r.client.Delete(ctx, r.answerClass.Class, AnswerUUID(id)); err != nil {
		return err
	}
	return r.client.Delete(ctx, r.class.Class, QuestionUUID(id))
}
