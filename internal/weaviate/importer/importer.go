// Package importer stores an archive in Weaviate, as questions that link to their best answers.
package importer

import (
	"context"
	"fmt"
	"iter"

	"github.com/go-openapi/strfmt"
	"github.com/google/uuid"
	"github.com/weaviate/weaviate/entities/models"

	"match2/internal/dataset/archive"
	"match2/internal/weaviate"
)

// A batch is sent when it reaches either size.
const (
	batchQuestions = 64
	batchBytes     = 4 << 20
)

// idNamespace must never change: with another, a rerun would copy every object.
var idNamespace = uuid.MustParse("8f0c6f0e-52b1-4d0b-9a53-6d6174636832")

// QuestionUUID is the id in Weaviate of the question with this id in its archive.
func QuestionUUID(sourceID string) string { return derivedUUID("question:" + sourceID) }

// AnswerUUID is the id in Weaviate of that question's answer.
func AnswerUUID(sourceID string) string { return derivedUUID("answer:" + sourceID) }

func derivedUUID(name string) string { return uuid.NewSHA1(idNamespace, []byte(name)).String() }

// Options say where the archive goes. Only Collection is required.
type Options struct {
	Collection string
	// AnswerCollection defaults to the one that Collection links to. For new collections it is
	// "Answer" beside "Question", and "XAnswer" beside any other X.
	AnswerCollection string
	// Vectorizer is a module or "none". For a new collection it defaults to text2vec-transformers,
	// if the server has that.
	Vectorizer string

	// OnRefusal is told of each question that Weaviate refused, with the reason.
	OnRefusal func(error)
	// OnNote is told what was created or chosen for the user.
	OnNote func(note string)
	// OnProgress is told the running totals after each batch.
	OnProgress func(Totals)
}

func (o Options) note(format string, args ...any) {
	if o.OnNote != nil {
		o.OnNote(fmt.Sprintf(format, args...))
	}
}

// Totals count questions: those stored, those of them with an answer, and those refused.
type Totals struct{ Stored, Answered, Refused int }

// Import creates or checks the collections, then stores the questions. Ids come from the archive, so
// a second run replaces what the first stored. After an error, the totals say what was stored before.
func Import(ctx context.Context, client *weaviate.Client, questions iter.Seq2[archive.Question, error],
	options Options,
) (Totals, error) {
	// The server is checked before a long read, but changed only once the archive proves readable.
	target, err := inspect(ctx, client, options)
	if err != nil {
		return Totals{}, err
	}
	var totals Totals
	for batch, err := range batches(questions) {
		if err == nil && totals == (Totals{}) {
			err = target.create(ctx)
		}
		if err == nil {
			err = target.store(ctx, batch, &totals)
		}
		if err != nil {
			return totals, err
		}
		if options.OnProgress != nil {
			options.OnProgress(totals)
		}
	}
	return totals, nil
}

// batches yields what was read before an error, then the error.
func batches(questions iter.Seq2[archive.Question, error]) iter.Seq2[[]archive.Question, error] {
	return func(yield func([]archive.Question, error) bool) {
		var batch []archive.Question
		var failure error
		size := 0
		for question, err := range questions {
			if failure = err; err != nil {
				break
			}
			batch = append(batch, question)
			size += len(question.Title) + len(question.Body) + len(question.Answer)
			if len(batch) == batchQuestions || size >= batchBytes {
				if !yield(batch, nil) {
					return
				}
				batch, size = nil, 0
			}
		}
		if (len(batch) == 0 || yield(batch, nil)) && failure != nil {
			yield(nil, failure)
		}
	}
}

// store writes the answers first, so that no question ever links to nothing.
func (t *target) store(ctx context.Context, batch []archive.Question, totals *Totals) error {
	var answered, ready []archive.Question
	for _, question := range batch {
		if question.Answer != "" {
			answered = append(answered, question)
		} else {
			ready = append(ready, question)
		}
	}
	answered, err := t.put(ctx, answered, t.answerObject, "the answer of question", totals)
	if err != nil {
		return err
	}
	stored, err := t.put(ctx, append(ready, answered...), t.questionObject, "question", totals)
	if err != nil {
		return err
	}
	for _, question := range stored {
		totals.Stored++
		if question.Answer != "" {
			totals.Answered++
		}
	}
	// Such as a vectorizer that is down: going on would only repeat the message for every row.
	if len(stored) == 0 && len(batch) == batchQuestions {
		return fmt.Errorf("stopped, as Weaviate refused %d questions in a row; remove the cause and import again", len(batch))
	}
	return nil
}

// put returns the questions whose objects were accepted, and reports the others.
func (t *target) put(ctx context.Context, questions []archive.Question, objectOf func(archive.Question) *models.Object,
	what string, totals *Totals,
) ([]archive.Question, error) {
	objects := make([]*models.Object, len(questions))
	for i, question := range questions {
		objects[i] = objectOf(question)
	}
	refusals, err := t.client.Put(ctx, objects)
	if err != nil {
		return nil, err
	}
	var accepted []archive.Question
	for i, refusal := range refusals {
		if refusal == nil {
			accepted = append(accepted, questions[i])
			continue
		}
		totals.Refused++
		if t.options.OnRefusal != nil {
			t.options.OnRefusal(fmt.Errorf("%s %q was refused by Weaviate: %w", what, questions[i].ID, refusal))
		}
	}
	return accepted, nil
}

func (t *target) answerObject(question archive.Question) *models.Object {
	return &models.Object{
		Class:      t.answers,
		ID:         strfmt.UUID(AnswerUUID(question.ID)),
		Properties: map[string]any{BodyProperty: question.Answer},
	}
}

func (t *target) questionObject(question archive.Question) *models.Object {
	properties := map[string]any{titleProperty: question.Title, BodyProperty: question.Body, SourceIDProperty: question.ID}
	if t.keepsDuplicates && len(question.Duplicates) > 0 {
		properties[DuplicatesProperty] = question.Duplicates
	}
	if question.Answer != "" {
		beacon := "weaviate://localhost/" + t.answers + "/" + AnswerUUID(question.ID)
		properties[answerReference] = []map[string]string{{"beacon": beacon}}
	}
	return &models.Object{Class: t.questions, ID: strfmt.UUID(QuestionUUID(question.ID)), Properties: properties}
}
