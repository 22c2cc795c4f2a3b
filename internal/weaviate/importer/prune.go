package importer

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/google/uuid"
)

var errDamaged = errors.New("nothing was deleted, as rows that were skipped would pass for questions that have left; " +
	"fix them, and import again")

// planPruning returns the questions that have left the archive, and an error if they may not all be deleted.
func (r *run) planPruning(ctx context.Context) ([]Change, error) {
	if !r.options.Prune || r.empty[r.class.Class] {
		return nil, nil
	}
	gone, stored, err := r.findGone(ctx)
	if err != nil {
		return nil, fmt.Errorf("listing the stored questions: %w", err)
	}
	if limit := r.options.limit(stored); len(gone) > limit {
		err = fmt.Errorf("nothing was deleted: the archive lacks %d of the %d stored questions, more than the limit "+
			"of %d, so it may be cut short; if it is whole, pass --prune-limit %[1]d", len(gone), stored, limit)
	}
	return gone, err
}

func (r *run) prune(ctx context.Context, gone []Change) error {
	for _, change := range gone {
		if !r.options.DryRun {
			if err := r.delete(ctx, change.ID); err != nil {
				return fmt.Errorf("deleting question %q: %w", change.ID, err)
			}
		}
		r.totals.Deleted++
		r.options.tell(change)
	}
	return nil
}

// findGone passes over objects that no import can have made.
func (r *run) findGone(ctx context.Context) (gone []Change, stored int, _ error) {
	var doubtful []string
	for values, err := range r.client.Objects(ctx, r.class) {
		if err != nil {
			return nil, 0, err
		}
		id := values.Text(SourceIDProperty)
		if values.ID() != QuestionUUID(id) || !strings.HasPrefix(id, r.options.IDPrefix) {
			continue
		}
		prefix, _ := values[prefixProperty].(string)
		switch {
		case r.seen[uuid.MustParse(QuestionUUID(id))]:
			stored++
		case prefix == r.options.IDPrefix || prefix == "" && plainlyHasPrefix(id, r.options.IDPrefix):
			title, _ := values[titleProperty].(string)
			gone, stored = append(gone, Change{Action: Delete, ID: id, Title: title}), stored+1
		case prefix == "":
			doubtful = append(doubtful, id)
		}
	}
	if len(doubtful) > 0 {
		r.options.note("questions that the archive lacks but that stay, "+
			"as ids such as %q may have another prefix than %q: %d",
			doubtful[0], r.options.IDPrefix, len(doubtful))
	}
	return gone, stored, nil
}

// plainlyHasPrefix judges the id of a question whose prefix was not recorded.
// With the prefix a, a12 has it and ab12 may not. With a:, a:x has it and a:b:x may not.
func plainlyHasPrefix(id, prefix string) bool {
	last, _ := utf8.DecodeLastRuneInString(prefix)
	rest := id[len(prefix):]
	if unicode.IsLetter(last) || unicode.IsDigit(last) {
		return unicode.IsLetter(last) && strings.Trim(rest, "0123456789") == ""
	}
	return !strings.ContainsRune(rest, last)
}

// delete takes the answer first: after a break, only the question can show what is left to delete.
func (t *target) delete(ctx context.Context, id string) error {
	if err := t.client.Delete(ctx, t.answerClass.Class, AnswerUUID(id)); err != nil {
		return err
	}
	return t.client.Delete(ctx, t.class.Class, QuestionUUID(id))
}
