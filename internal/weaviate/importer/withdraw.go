package importer

import (
	"context"
	"fmt"

	"match2/internal/dataset/archive"
)

// withdrawal is an answer that the archive no longer has. It waits for the archive's end, which shows how many there are.
type withdrawal struct {
	id                     string
	onlyChange, onlyAnswer bool // What the totals owe to it.
}

func (r *run) holdWithdrawal(e *entry) {
	if e.keepsAnswer = e.Answer == "" && e.answerDiffers(); e.keepsAnswer {
		onlyChange := e.stored != nil && len(r.differences(e)) == 0
		r.withdrawals = append(r.withdrawals, withdrawal{e.ID, onlyChange, !e.isAnswered()})
	}
}

// withdraw removes no answer unless it may remove all. One may always go, as a file may hold just the question that changed.
func (r *run) withdraw(ctx context.Context) error {
	if count, limit := len(r.withdrawals), max(1, r.options.limit(r.storedAnswers)); count > limit {
		r.keepAnswers()
		return fmt.Errorf("no answer was withdrawn: the archive lacks %d of the %d stored answers, more than the limit of %d, so it may be "+
			"cut short or lack their texts; if it is whole, pass --prune-limit %[1]d", count, max(count, r.storedAnswers), limit)
	}
	if r.options.DryRun {
		return nil
	}
	return inParallel(ctx, r.withdrawals, func(ctx context.Context, w withdrawal) error {
		e := &entry{Question: archive.Question{ID: w.id}}
		err := r.lookUp(ctx, e)
		if err == nil {
			err = r.updateAnswerLink(ctx, e)
		}
		if err != nil {
			return fmt.Errorf("withdrawing the answer of question %q: %w", w.id, err)
		}
		return nil
	})
}

// keepAnswers corrects the totals, which have counted the withdrawals as done.
func (r *run) keepAnswers() {
	for _, w := range r.withdrawals {
		if w.onlyChange && !r.options.DryRun {
			r.totals.Updated--
		}
		if w.onlyAnswer {
			r.totals.Answered++
		}
	}
}
