// Package importer stores an archive in Weaviate, as questions that link to their best answers.
package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/google/uuid"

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
	// Model and Tokenization are a new collection's. By default they suit the language of the first questions.
	Model, Tokenization string
	// QuestionProperties are what a new collection's reranker reads: the title, or also the body.
	QuestionProperties []string
	// Keep are the archive's kept columns. One without a type gets that of its property, if the collection has it.
	Keep []*archive.Kept
	// IDPrefix is the one that the archive was read with.
	IDPrefix string
	// Wordings lets a collection that keeps no wordings begin to.
	Wordings bool
	// Prune, if set, deletes the questions that have left the archive.
	Prune *Pruning
	// Limit is the most questions that may be deleted, and the most answers that may be withdrawn.
	// At 0 it is a tenth of them; in a small archive, up to 10 and up to half.
	Limit int
	// DryRun finds the changes, and makes none.
	DryRun bool

	// OnRefusal is told of each question that Weaviate refused, with the reason.
	OnRefusal func(error)
	// OnNote is told what was created or chosen for the user.
	OnNote func(note string)
	// OnChange is told of each question that was added, changed or deleted.
	OnChange func(Change)
	// OnProgress is told the running totals after each batch.
	OnProgress func(Totals)
}

func (o Options) note(format string, args ...any) {
	if o.OnNote != nil {
		o.OnNote(fmt.Sprintf(format, args...))
	}
}

func (o Options) limit(stored int) int {
	return cmp.Or(o.Limit, max(stored/10, min(10, stored/2)))
}

func (o Options) tell(change Change) {
	if o.OnChange != nil {
		o.OnChange(change)
	}
}

// The actions of a Change.
const (
	Add    = "add"
	Update = "update"
	Delete = "delete"
)

// Change is what an import does to one question.
type Change struct {
	Action string `json:"action"`
	ID     string `json:"id"`
	Title  string `json:"question"`
	// Changed names the properties of an update, and "answer".
	Changed []string `json:"changed,omitempty"`
}

// Totals count questions.
type Totals struct {
	Stored         int // Of the archive's, those that the collection now holds.
	Answered       int // Of those, the ones with an answer.
	Added, Updated int // Of those, the ones that were written.
	Refused        int
	Deleted        int
	Reworded       int // Questions whose wordings or mark changed with their duplicates.
}

// Import creates or checks the collections, then brings them in step with the questions. It writes only what
// the archive holds and has changed. After an error, the totals say what was done before.
func Import(ctx context.Context, client *weaviate.Client, questions iter.Seq2[archive.Question, error],
	options Options,
) (Totals, error) {
	// The server is checked before a long read, but changed only once the archive proves readable.
	target, err := inspect(ctx, client, options)
	if err != nil {
		return Totals{}, err
	}
	r := &run{target: target, seen: map[uuid.UUID]bool{}}
	defer r.sumUp()
	for batch, err := range batches(questions) {
		target.language.Add(titlesOf(batch))
		if err == nil && r.totals == (Totals{}) {
			err = target.create(ctx)
		}
		if err == nil {
			err = r.store(ctx, batch)
		}
		if err != nil {
			r.keepAnswers()
			return r.totals, err
		}
		if options.OnProgress != nil {
			options.OnProgress(r.totals)
		}
	}
	target.noteLanguage(ctx) // The first questions may have been the only English ones.
	// A file that loses too many answers cannot be trusted to say which questions have left.
	if err = r.withdraw(ctx); options.Prune != nil && (err == nil || options.DryRun) {
		err = errors.Join(err, r.prune(ctx))
	}
	err = errors.Join(err, r.settleDuplicates(ctx))
	return r.totals, err
}

// run is an import under way.
type run struct {
	*target
	totals Totals
	// seen has the archive's questions, where pruning or former ids need them.
	seen        map[uuid.UUID]bool
	underFormer int // Questions found under their former ids.

	withdrawals   []withdrawal
	storedAnswers int  // Of the archive's questions, those that had an imported answer.
	mayLink       bool // The archive can change which questions are duplicates, or their texts.
	lostWordings  bool // It has wordings or links, and the collection keeps none.
}

func (r *run) sumUp() {
	if r.underFormer > 0 {
		r.options.note("questions that keep the ids which an earlier release gave them, so that none is stored twice: %d; "+
			"to have the ids that --dry-run shows, import into a new --collection", r.underFormer)
	}
	if r.lostWordings {
		r.options.note("%s keeps no wordings; to fill them from this archive and rerank with them, import once with --wordings", r.class.Class)
	}
	if r.totals.Added+r.totals.Updated+r.totals.Reworded > 0 {
		r.duplicates().NoteStaleTexts()
	}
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
