package importer

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/go-openapi/strfmt"
	"github.com/weaviate/weaviate/entities/models"

	"match2/internal/dataset/archive"
	"match2/internal/weaviate"
)

// storeBatch compares the questions once more, as an application may have changed them since the survey.
func (r *run) storeBatch(ctx context.Context, batch []*entry) error {
	for _, e := range batch {
		r.protect(e)
	}
	if !r.DryRun {
		if err := r.write(ctx, batch); err != nil {
			return err
		}
	}
	for _, e := range batch {
		r.count(e)
	}
	// Such as a vectorizer that is down: going on would only repeat the message for every row.
	if len(batch) == batchQuestions && !slices.ContainsFunc(batch, func(e *entry) bool { return e.refusal == nil }) {
		return fmt.Errorf("stopped, as Weaviate refused %d questions in a row; remove the cause and import again",
			len(batch))
	}
	return nil
}

func (r *run) count(e *entry) {
	if e.refusal != nil {
		r.Status.Skip(e.refusal)
		return
	}
	change, isPublic := e.change(), e.Visibility == archive.Public
	others, linked := e.links()
	answer, changesAnswer := e.changes[answerPart]
	for total, counts := range map[*int]bool{
		&r.totals.Hidden:    !isPublic,
		&r.totals.Stored:    isPublic,
		&r.totals.Answered:  isPublic && (others != nil || changesAnswer && answer != "" || !changesAnswer && linked),
		&r.totals.Withdrawn: e.withdraws(),
		&r.totals.Added:     change.Action == Add,
		&r.totals.Updated:   change.Action == Update && isPublic,
		&r.totals.Removed:   change.Action == Delete,
	} {
		if counts {
			*total++
		}
	}
	if change.Action != "" {
		r.OnChange(change)
	}
}

// write makes new objects in batches, and changes the others one by one, as only that leaves the rest of an
// object alone. The answers come first, so that no question ever links to nothing.
func (r *run) write(ctx context.Context, batch []*entry) error {
	if err := r.put(ctx, batch, "the answer of question", r.newAnswer); err != nil {
		return err
	}
	batch = slices.DeleteFunc(slices.Clone(batch), func(e *entry) bool {
		return e.refusal != nil || e.change().Action == ""
	})
	err := weaviate.ForEach(ctx, batch, func(ctx context.Context, _ int, e *entry) error {
		err := r.update(ctx, e)
		if errors.Is(err, weaviate.ErrRefused) || errors.Is(err, weaviate.ErrFailed) ||
			errors.Is(err, weaviate.ErrNotFound) {
			e.refusal, err = fmt.Errorf("question %q was refused by Weaviate: %w", e.ID, err), nil
		}
		return err
	})
	if err != nil {
		return err
	}
	return r.put(ctx, batch, "question", r.newQuestion)
}

// put stores the objects that objectOf returns, for the entries that were not refused yet.
func (r *run) put(ctx context.Context, entries []*entry, what string, objectOf func(*entry) *models.Object) error {
	var objects []*models.Object
	var owners []*entry
	for _, e := range entries {
		if object := objectOf(e); object != nil && e.refusal == nil {
			objects, owners = append(objects, object), append(owners, e)
		}
	}
	reasons, err := r.client.Put(ctx, objects)
	for i, reason := range reasons {
		if reason != nil {
			owners[i].refusal = fmt.Errorf("%s %q was refused by Weaviate: %w", what, owners[i].ID, reason)
		}
	}
	return err
}

func (r *run) newAnswer(e *entry) *models.Object {
	if asText(e.changes[answerPart]) == "" || e.storedAnswer != nil {
		return nil
	}
	id := strfmt.UUID(AnswerUUID(e.ID))
	return &models.Object{Class: r.answerClass.Class, ID: id, Properties: properties{bodyProperty: e.Answer}}
}

func (r *run) newQuestion(e *entry) *models.Object {
	if e.change().Action != Add {
		return nil
	}
	values := maps.Clone(e.changes)
	delete(values, answerPart)
	if values[bodyProperty] = e.Body; e.Answer != "" {
		values[answerReference] = []map[string]string{{"beacon": r.beacon(e)}}
	}
	return &models.Object{Class: r.class.Class, ID: strfmt.UUID(QuestionUUID(e.ID)), Properties: values}
}

func (r *run) beacon(e *entry) string {
	return "weaviate://localhost/" + r.answerClass.Class + "/" + AnswerUUID(e.ID)
}

// update changes the objects that exist. After a break at any step, the next import does the rest.
func (r *run) update(ctx context.Context, e *entry) (err error) {
	if e.removed {
		return r.delete(ctx, e.ID)
	}
	changes := maps.Clone(e.changes)
	answer, changesAnswer := changes[answerPart].(string)
	delete(changes, answerPart)
	// A text that combines question and answer for stock Weaviate would still show the answer.
	if e.withdraws() || e.Thread != nil && e.Thread.Hides(e.storedText(answerPart)) {
		for _, name := range weaviate.CombinedProperties(r.class) {
			changes[name] = e.Title
		}
	}
	if e.stored != nil {
		err = r.client.Update(ctx, r.class, QuestionUUID(e.ID), changes)
	}
	if err == nil && answer != "" && e.storedAnswer != nil && e.storedAnswer[bodyProperty] != answer {
		err = r.client.Update(ctx, r.answerClass, AnswerUUID(e.ID), properties{bodyProperty: answer})
	}
	if beacons, linked := e.links(); err == nil && e.stored != nil && changesAnswer && linked != (answer != "") {
		if !linked {
			beacons = append(beacons, r.beacon(e))
		}
		err = r.client.SetLinks(ctx, r.class.Class, QuestionUUID(e.ID), answerReference, beacons)
	}
	if err == nil && e.withdraws() {
		err = r.client.Delete(ctx, r.answerClass.Class, AnswerUUID(e.ID))
	}
	return err
}
