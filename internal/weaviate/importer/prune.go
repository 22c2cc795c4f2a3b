package importer

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"match2/internal/document"
)

var errDamaged = errors.New("nothing was deleted, as rows that were skipped would pass for questions that have left; " +
	"fix them, and import again")

// planPruning returns the questions that have left the archive, and an error if they may not all be deleted.
// It passes over objects that no import can have made.
func (r *run) planPruning(ctx context.Context) (gone []Change, _ error) {
	if !r.Prune || r.empty[r.class.Class] {
		return nil, nil
	}
	var doubtful []string
	stored := 0
	for values, err := range r.client.Objects(ctx, r.class) {
		switch id, prefix := values.Text(document.IDProperty), values.Text(prefixProperty); {
		case err != nil:
			return nil, fmt.Errorf("listing the stored questions: %w", err)
		case values.ID() != QuestionUUID(id) || !strings.HasPrefix(id, r.Reading.IDPrefix):
		case r.seen[seenKey(id)]:
			stored++
		case prefix == r.Reading.IDPrefix || prefix == "" && plainlyHasPrefix(id, r.Reading.IDPrefix):
			gone, stored = append(gone, Change{Action: Delete, ID: id, Title: values.Text(titleProperty)}), stored+1
		case prefix == "":
			doubtful = append(doubtful, id)
		}
	}
	if len(doubtful) > 0 {
		r.Status.Notef("questions that the archive lacks but that stay, as ids such as %q may have "+
			"another prefix than %q: %d", doubtful[0], r.Reading.IDPrefix, len(doubtful))
	}
	if limit := r.limit(stored); len(gone) > limit {
		return gone, fmt.Errorf("nothing was deleted: the archive lacks %d of the %d stored questions, more than the "+
			"limit of %d, so it may be cut short; if it is whole, pass --prune-limit %[1]d", len(gone), stored, limit)
	}
	return gone, nil
}

func (r *run) prune(ctx context.Context, gone []Change) error {
	for _, change := range gone {
		if !r.DryRun {
			if err := r.delete(ctx, change.ID); err != nil {
				return fmt.Errorf("deleting question %q: %w", change.ID, err)
			}
		}
		r.totals.Deleted++
		r.OnChange(change)
	}
	return nil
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
func (r *run) delete(ctx context.Context, id string) error {
	if err := r.client.Delete(ctx, r.answerClass.Class, AnswerUUID(id)); err != nil {
		return err
	}
	return r.client.Delete(ctx, r.class.Class, QuestionUUID(id))
}
