package importer

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/go-openapi/strfmt"
	"github.com/google/uuid"
	"github.com/weaviate/weaviate/entities/models"
	"golang.org/x/sync/errgroup"

	"match2/internal/dataset/archive"
	"match2/internal/weaviate"
)

func (r *run) store(ctx context.Context, batch []archive.Question) error {
	entries := make([]*entry, len(batch))
	for i, question := range batch {
		entries[i] = &entry{Question: question}
	}
	if err := inParallel(ctx, entries, r.lookUp); err != nil {
		return fmt.Errorf("reading what is stored, to change only what differs: %w", err)
	}
	var changed []*entry
	for _, e := range entries {
		id := uuid.MustParse(QuestionUUID(e.ID))
		if r.seen[id] {
			e.refusal = fmt.Errorf("question %q: an earlier release gave that id to another question; import into a new --collection", e.ID)
		} else if r.change(e).Action != "" {
			changed = append(changed, e)
			r.holdWithdrawal(e)
		}
		r.noteLinks(e)
		if r.options.Prune != nil || e.FormerID != "" {
			r.seen[id] = true
		}
	}
	if !r.options.DryRun {
		if err := r.write(ctx, changed); err != nil {
			return err
		}
	}
	// Such as a vectorizer that is down: going on would only repeat the message for every row.
	if r.count(entries) == batchQuestions {
		return fmt.Errorf("stopped, as Weaviate refused %d questions in a row; remove the cause and import again", len(batch))
	}
	return nil
}

func inParallel[T any](ctx context.Context, items []T, work func(context.Context, T) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(weaviate.RequestsAtOnce)
	for _, item := range items {
		group.Go(func() error { return work(ctx, item) })
	}
	return group.Wait()
}

func (r *run) count(entries []*entry) (refused int) {
	for _, e := range entries {
		if e.refusal != nil {
			if refused++; r.options.OnRefusal != nil {
				r.options.OnRefusal(e.refusal)
			}
			continue
		}
		r.totals.Stored++
		if e.isAnswered() {
			r.totals.Answered++
		}
		if e.storedAnswer != nil {
			r.storedAnswers++
		}
		if e.underFormer {
			r.underFormer++
		}
		switch change := r.change(e); change.Action {
		case Add:
			r.totals.Added++
			r.options.tell(change)
		case Update:
			r.totals.Updated++
			r.options.tell(change)
		}
	}
	r.totals.Refused += refused
	return refused
}

// write makes new objects in batches, and changes the others one by one, as only that leaves the rest of an object alone.
// The answers come first, so that no question ever links to nothing.
func (t *target) write(ctx context.Context, entries []*entry) error {
	err := t.put(ctx, entries, "the answer of question", func(e *entry) *models.Object {
		if e.Answer == "" || e.storedAnswer != nil {
			return nil
		}
		return &models.Object{Class: t.answerClass.Class, ID: strfmt.UUID(AnswerUUID(e.ID)), Properties: properties{BodyProperty: e.Answer}}
	})
	if err != nil {
		return err
	}
	entries = slices.DeleteFunc(entries, func(e *entry) bool { return e.refusal != nil })
	err = inParallel(ctx, entries, func(ctx context.Context, e *entry) error {
		err := t.update(ctx, e)
		if errors.Is(err, weaviate.ErrRefused) || errors.Is(err, weaviate.ErrFailed) || errors.Is(err, weaviate.ErrNotFound) {
			e.refusal, err = refusal("question", e, err), nil
		}
		return err
	})
	if err != nil {
		return err
	}
	return t.put(ctx, entries, "question", t.newQuestion)
}

func refusal(what string, e *entry, reason error) error {
	return fmt.Errorf("%s %q was refused by Weaviate: %w", what, e.ID, reason)
}

// put stores the objects that objectOf returns, for the entries that were not refused yet.
func (t *target) put(ctx context.Context, entries []*entry, what string, objectOf func(*entry) *models.Object) error {
	var objects []*models.Object
	var owners []*entry
	for _, e := range entries {
		if object := objectOf(e); object != nil && e.refusal == nil {
			objects, owners = append(objects, object), append(owners, e)
		}
	}
	reasons, err := t.client.Put(ctx, objects)
	for i, reason := range reasons {
		if reason != nil {
			owners[i].refusal = refusal(what, owners[i], reason)
		}
	}
	return err
}

func (t *target) newQuestion(e *entry) *models.Object {
	if e.stored != nil {
		return nil
	}
	wanted := t.wanted(e)
	maps.DeleteFunc(wanted, func(_ string, value any) bool { return value == nil })
	if wanted[BodyProperty] = e.Body; e.Answer != "" {
		wanted[answerReference] = []map[string]string{{"beacon": t.beacon(e)}}
	}
	return &models.Object{Class: t.class.Class, ID: strfmt.UUID(QuestionUUID(e.ID)), Properties: wanted}
}

func (t *target) beacon(e *entry) string {
	return "weaviate://localhost/" + t.answerClass.Class + "/" + AnswerUUID(e.ID)
}

// update changes the objects that exist. After a break at any step, the next import does the rest.
func (t *target) update(ctx context.Context, e *entry) error {
	if e.Answer != "" && e.storedAnswer != nil && e.storedAnswer[BodyProperty] != e.Answer {
		if err := t.client.Update(ctx, t.answerClass, AnswerUUID(e.ID), properties{BodyProperty: e.Answer}); err != nil {
			return err
		}
	}
	if e.stored != nil {
		if err := t.client.Update(ctx, t.class, QuestionUUID(e.ID), t.differences(e)); err != nil {
			return err
		}
	}
	if e.keepsAnswer {
		return nil
	}
	return t.updateAnswerLink(ctx, e)
}

// updateAnswerLink also deletes an answer that is withdrawn.
func (t *target) updateAnswerLink(ctx context.Context, e *entry) error {
	if beacons, linked := e.links(); e.stored != nil && !e.Lacks.Answer && linked != (e.Answer != "") {
		if !linked {
			beacons = append(beacons, t.beacon(e))
		}
		if err := t.client.SetLinks(ctx, t.class.Class, QuestionUUID(e.ID), answerReference, beacons); err != nil {
			return err
		}
	}
	if e.Answer == "" && e.storedAnswer != nil {
		return t.client.Delete(ctx, t.answerClass.Class, AnswerUUID(e.ID))
	}
	return nil
}
