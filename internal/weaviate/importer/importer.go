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
	"match2/internal/dataset/textfile"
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
	// CopyDuplicates makes the text of each duplicate that the archive links a wording of its original.
	CopyDuplicates bool
	// Prune deletes the questions, and the posts, that have left the archive.
	Prune bool
	// Limit is the most questions that may be deleted or replaced, and the most that may lose any one value.
	// At 0 it is a tenth of them; in a small archive, up to 3 and about a quarter. Giving one vouches for the archive.
	Limit int
	// Damaged says whether a part of the archive could not be read, so that its questions only seem to have left.
	Damaged func() bool
	// DryRun finds the changes, and makes none.
	DryRun bool

	// OnRefusal is told of each question that was not stored as the archive has it, with the reason.
	OnRefusal func(error)
	// OnNote is told what was created or chosen for the user.
	OnNote func(note string)
	// OnChange is told of each question that was added, changed or deleted.
	OnChange func(Change)
	// OnWriting is told how many questions are to be written, once the archive has been read.
	OnWriting func(questions int)
	// OnProgress is told after each batch how many questions have been read, and then how many have been written.
	OnProgress func(done int)
}

func (o Options) note(format string, args ...any) {
	if o.OnNote != nil {
		o.OnNote(fmt.Sprintf(format, args...))
	}
}

func (o Options) limit(stored int) int {
	return cmp.Or(o.Limit, max(stored/10, min(3, (stored+1)/4)))
}

// claimsWhole says that the user takes the archive for complete, so that a post which it lacks is gone.
func (o Options) claimsWhole() bool { return o.Prune || o.Limit > 0 }

func (o Options) refuse(err error) {
	if o.OnRefusal != nil {
		o.OnRefusal(err)
	}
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
	Hidden         int // Of the archive's, those that are not public.
	Removed        int // Of those, the ones that were stored and have been deleted.
	Withdrawn      int // Answers.
	Deleted        int // By pruning.
	Reworded       int // Questions whose wordings or mark changed with their duplicates.
}

// Import brings the collections in step with the questions, and creates them if need be.
// It writes only what the archive holds and has changed, and nothing until it has read all of it. After an error, the
// totals say what was done before.
func Import(ctx context.Context, client *weaviate.Client, questions iter.Seq2[archive.Question, error],
	options Options,
) (Totals, error) {
	target, err := inspect(ctx, client, options)
	if err != nil {
		return Totals{}, err
	}
	spill, err := textfile.NewSpill()
	if err != nil {
		return Totals{}, err
	}
	defer spill.Discard()
	pending := &queue{Spill: spill}
	r := &run{
		target: target, seen: map[uuid.UUID]bool{}, surveyed: survey{filled: map[string]int{}, lost: map[string]int{}},
	}
	err = r.inBatches(questions, func(batch []archive.Question) error {
		r.language.Add(titlesOf(batch))
		return r.survey(ctx, batch, pending)
	})
	if err = cmp.Or(err, r.checkSameArchive()); err == nil {
		err = r.create(ctx)
	}
	if err != nil {
		return Totals{}, err
	}

	defer r.sumUp()
	gone, pruneErr := r.planPruning(ctx)
	r.protected, err = r.excessiveLosses()
	// A file that would lose too much in one way cannot be trusted in another.
	excess := errors.Join(err, pruneErr)
	r.distrusted = excess != nil
	if options.OnWriting != nil {
		options.OnWriting(pending.length)
	}
	store := func(batch []archive.Question) error { return r.store(ctx, batch) }
	if err := r.inBatches(pending.all, store); err != nil {
		return r.totals, err
	}
	switch {
	case options.Prune && r.isDamaged():
		excess = errors.Join(errDamaged, err)
	case excess == nil || options.DryRun:
		excess = errors.Join(excess, r.prune(ctx, gone))
	}
	err = errors.Join(excess, r.settleDuplicates(ctx))
	return r.totals, err
}

// run is an import under way.
type run struct {
	*target
	totals   Totals
	surveyed survey
	// seen has the archive's questions, where pruning or former ids need them.
	seen       map[uuid.UUID]bool
	protected  []string // The parts that no question may lose.
	distrusted bool     // The archive lacks too much to be whole, whatever the user says.

	underFormer    int  // Questions found under their former ids.
	partialThreads int  // Those that keep a body or an answer whose post the file lacks.
	cutOff         bool // The file seems to end inside a text.
	mayLink        bool // The archive can change which questions are duplicates, or their texts.
	lostWordings   bool // It has wordings, and the collection keeps none.
}

func (r *run) sumUp() {
	if r.underFormer > 0 {
		r.options.note("questions that keep the ids which an earlier release gave them, so that none is stored "+
			"twice: %d; to have the ids that --dry-run shows, import into a new --collection", r.underFormer)
	}
	if r.lostWordings {
		r.options.note("%s keeps no wordings; to fill them from this archive and rerank with them, "+
			"name their column with --wordings-column", r.class.Class)
	}
	if r.partialThreads > 0 {
		r.options.note("threads that keep their stored body or answer, as the file may hold only some of their "+
			"posts: %d; if it holds the whole archive, pass --prune", r.partialThreads)
	}
}

// inBatches stops at the first error, of the questions or of the work.
func (t *target) inBatches(questions iter.Seq2[archive.Question, error], work func([]archive.Question) error) error {
	var batch []archive.Question
	size, done := 0, 0
	for question, err := range questions {
		if err != nil {
			return err
		}
		batch, size = append(batch, question), size+len(question.Title)+len(question.Body)+len(question.Answer)
		if len(batch) < batchQuestions && size < batchBytes {
			continue
		}
		if err := work(batch); err != nil {
			return err
		}
		if done += len(batch); t.options.OnProgress != nil {
			t.options.OnProgress(done)
		}
		batch, size = nil, 0
	}
	return work(batch)
}
