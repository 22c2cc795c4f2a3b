package importer

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/go-openapi/strfmt"
	"github.com/weaviate/weaviate/entities/models"
	"golang.org/x/sync/errgroup"

	"match2/internal/dataset/archive"
	"match2/internal/weaviate"
)

func (r *run) lookUpAll(ctx context.Context, batch []archive.Question) ([]*entry, error) {
	entries := make([]*entry, len(batch))
	for i, question := range batch {
		entries[i] = &entry{Question: question}
	}
	if err := inParallel(ctx, entries, r.lookUp); err != nil {
		return nil, fmt.Errorf("reading what is stored, to change only what differs: %w", err)
	}
	return entries, nil
}

// store reads the stored questions once more, as an application may have changed them since the survey.
func (r *run) store(ctx context.Context, batch []archive.Question) error {
	entries, err := r.lookUpAll(ctx, batch)
	if err != nil {
		return err
	}
	var changed []*entry
	for _, e := range entries {
		if r.protect(e); r.change(e).Action != "" {
			changed = append(changed, e)
		}
	}
	if !r.options.DryRun {
		if err := r.write(ctx, changed); err != nil {
			return err
		}
	}
	// Such as a vectorizer that is down: going on would only repeat the message for every row.
	if r.count(entries) == batchQuestions {
		return fmt.Errorf("stopped, as Weaviate refused %d questions in a row; remove the cause and import again",
			len(batch))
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
		switch {
		case e.refusal != nil:
			refused++
			r.options.refuse(e.refusal)
			continue
		case e.Visibility != archive.Public:
			r.totals.Hidden++
		case e.isAnswered():
			r.totals.Stored++
			r.totals.Answered++
		default:
			r.totals.Stored++
		}
		if e.withdraws() {
			r.totals.Withdrawn++
		}
		switch change := r.change(e); change.Action {
		case Add:
			r.totals.Added++
			r.options.tell(change)
		case Update:
			if r.options.tell(change); e.Visibility == archive.Public {
				r.totals.Updated++
			}
		case Delete:
			r.totals.Removed++
			r.options.tell(change)
		}
	}
	r.totals.Refused += refused
	return refused
}

// write makes new objects in batches, and changes the others one by one, as only that leaves the rest of an
// object alone.
// The answers come first, so that no question ever links to nothing.
func (t *target) write(ctx context.Context, entries []*entry) error {
	err := t.put(ctx, entries, "the answer of question", func(e *entry) *models.Object {
		if e.Answer == "" || e.storedAnswer != nil || e.removed {
			return nil
		}
		return &models.Object{
			Class: t.answerClass.Class, ID: strfmt.UUID(AnswerUUID(e.ID)),
			Properties: properties{BodyProperty: e.Answer},
		}
	})
	if err != nil {
		return err
	}
	entries = slices.DeleteFunc(entries, func(e *entry) bool { return e.refusal != nil })
	err = inParallel(ctx, entries, func(ctx context.Context, e *entry) error {
		err := t.update(ctx, e)
		if errors.Is(err, weaviate.ErrRefused) || errors.Is(err, weaviate.ErrFailed) ||
			errors.Is(err, weaviate.ErrNotFound) {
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
	if e.removed {
		return t.delete(ctx, e.ID)
	}
	if e.stored != nil {
		changes := t.differences(e)
		// A text that combines question and answer for stock Weaviate would still show the answer.
		if e.withdraws() || e.Thread != nil && e.Thread.Hides(e.storedText(answerPart)) {
			for _, name := range weaviate.CombinedProperties(t.class) {
				changes[name] = e.Title
			}
		}
		if err := t.client.Update(ctx, t.class, QuestionUUID(e.ID), changes); err != nil {
			return err
		}
	}
	if e.Answer != "" && e.storedAnswer != nil && e.storedAnswer[BodyProperty] != e.Answer {
		if err := t.client.Update(ctx, t.answerClass, AnswerUUID(e.ID),
			properties{BodyProperty: e.Answer}); err != nil {
			return err
		}
	}
	if beacons, linked := e.links(); e.stored != nil && !e.Lacks.Answer && linked != (e.Answer != "") {
		if !linked {
			beacons = append(beacons, t.beacon(e))
		}
		if err := t.client.SetLinks(ctx, t.class.Class, QuestionUUID(e.ID), answerReference, beacons); err != nil {
			return err
		}
	}
	if e.withdraws() {
		return t.client.Delete(ctx, t.answerClass.Class, AnswerUUID(e.ID))
	}
	return nil
}
