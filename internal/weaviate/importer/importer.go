// Package importer stores an archive in Weaviate, as questions that link to their best answers.
package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	"github.com/google/uuid"
	"github.com/weaviate/weaviate/entities/models"

	"match2/internal/dataset/archive"
	"match2/internal/dataset/table"
	"match2/internal/progress"
	"match2/internal/weaviate"
	"match2/internal/weaviate/collection"
	"match2/internal/weaviate/duplicates"
	"match2/schema"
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

// Options say how the archive is read, and where it goes. Collection, Status and OnChange are required.
type Options struct {
	// A kept column without a type gets that of its property, if the collection has it.
	Reading    archive.Options
	Collection string
	// AnswerCollection defaults to the one that Collection links to. For new collections it is
	// "Answer" beside "Question", and "XAnswer" beside any other X.
	AnswerCollection string
	// Vectorizer is a module or "none". For a new collection it defaults to text2vec-transformers,
	// if the server has that.
	Vectorizer string
	// Model and Tokenization are a new collection's. By default they suit the language of the first questions.
	Model, Tokenization string
	// QuestionProperties are what a new collection's reranker reads. By default that is the title, and the body
	// if the archive has any.
	QuestionProperties []string
	// CopyDuplicates makes the text of each duplicate that the archive links a wording of its original.
	CopyDuplicates bool
	// Prune deletes the questions, and the posts, that have left the archive.
	Prune bool
	// Limit is the most questions that may be deleted or replaced, and the most that may lose any one value.
	// At 0 it is a tenth of them; in a small archive, up to 3 and about a quarter. Giving one vouches for the archive.
	Limit int
	// DryRun finds the changes, and makes none.
	DryRun bool

	Status *progress.Reporter
	// OnChange is told of each question that was added, changed or deleted.
	OnChange func(Change)
}

// wantsWordings lets a collection that keeps no wordings begin to.
func (o Options) wantsWordings() bool {
	return o.CopyDuplicates || !strings.EqualFold(cmp.Or(o.Reading.Columns.Wordings, table.None), table.None)
}

func (o Options) limit(stored int) int {
	return cmp.Or(o.Limit, max(stored/10, min(3, (stored+1)/4)))
}

// claimsWhole says that the user takes the archive for complete, so that a post which it lacks is gone.
func (o Options) claimsWhole() bool { return o.Prune || o.Limit > 0 }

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
	Hidden         int // Of the archive's, those that are not public.
	Removed        int // Of those, the ones that were stored and have been deleted.
	Withdrawn      int // Answers.
	Deleted        int // By pruning.
	Reworded       int // Questions whose wordings or mark changed with their duplicates.
}

// run is an import under way.
type run struct {
	Options
	client             *weaviate.Client
	server             weaviate.Server
	class, answerClass *models.Class   // As they are, or will be.
	missing            []*models.Class // To be created, in this order.
	empty              map[string]bool // By collection: it, or its tenant, was not there when the import began.
	wordings           string          // The property that holds them, if the collection keeps any.
	totals             Totals
	survey

	protected      []string // The parts that no question may lose.
	distrusted     bool     // The archive lacks too much to be whole, whatever the user says.
	damaged        bool     // A row was skipped, or the file seems to end inside a text.
	partialThreads int      // Those that keep a body or an answer whose post the file lacks.
}

// Import brings the collections in step with the archive at path or on in, and creates them if need be.
// It writes only what the archive holds and has changed, and nothing until it has read all of it. After an error, the
// totals say what was done before.
func Import(ctx context.Context, client *weaviate.Client, path string, in io.Reader, options Options) (Totals, error) {
	r := &run{Options: options, client: client, empty: map[string]bool{}}
	r.seen, r.filled, r.lost = map[uuid.UUID]bool{}, map[string]int{}, map[string]int{}
	if err := r.inspect(ctx); err != nil {
		return Totals{}, err
	}
	r.Reading.WithHidden = true
	r.Reading.OnBadRow = func(err error) {
		r.damaged = r.damaged || !errors.Is(err, archive.ErrValue)
		r.Status.Skip(err)
	}
	r.Status.Start("Reading", -1)
	defer r.Status.Stop()
	err := r.inBatches(ctx, archive.Read(ctx, path, in, r.Reading), r.surveyBatch)
	if err = cmp.Or(err, r.checkSameArchive(), r.pending.Flush()); err == nil {
		err = r.create(ctx)
	}
	if err != nil {
		return Totals{}, err
	}

	defer r.sumUp()
	gone, pruneErr := r.planPruning(ctx)
	lossErr := r.findExcessiveLosses()
	// A file that would lose too much in one way cannot be trusted in another.
	err = errors.Join(lossErr, pruneErr)
	r.distrusted = err != nil
	r.Status.Start("Importing", r.pendingCount)
	if err := r.inBatches(ctx, r.readPending, r.storeBatch); err != nil {
		return r.totals, err
	}
	if r.Prune && r.damaged {
		err = errors.Join(errDamaged, lossErr)
	} else if err == nil || r.DryRun {
		err = errors.Join(err, r.prune(ctx, gone))
	}
	err = errors.Join(err, r.settleDuplicates(ctx))
	return r.totals, err
}

func (r *run) duplicates() duplicates.Collection {
	return duplicates.Collection{
		Client: r.client, Class: r.class, DryRun: r.DryRun, CopyLinked: r.CopyDuplicates, Status: r.Status,
	}
}

// settleDuplicates reads the whole collection, as a duplicate and its original need not come in the same file.
func (r *run) settleDuplicates(ctx context.Context) (err error) {
	mayChange := r.CopyDuplicates || r.mayLink || r.totals.Deleted+r.totals.Removed > 0
	if r.DryRun || !duplicates.IsReviewed(r.class) && (r.wordings == "" || !mayChange) {
		return nil
	}
	stored := r.duplicates()
	// Where only some replies count, a link does not show that a question is answered.
	if settings, _ := schema.SettingsOf(r.class); settings.AnswerWhere != nil && duplicates.IsReviewed(r.class) {
		searcher, err := collection.Open(ctx, r.client, r.class.Class, collection.Options{})
		if err != nil {
			return err
		}
		stored.Unanswered = searcher.Duplicates().Unanswered
	}
	if r.totals.Reworded, err = stored.Settle(ctx); err != nil {
		return fmt.Errorf("giving the originals their duplicates' wordings: %w", err)
	}
	return nil
}

func (r *run) sumUp() {
	if r.underFormer > 0 {
		r.Status.Notef("questions that keep the ids which an earlier release gave them, so that none is stored "+
			"twice: %d; to have the ids that --dry-run shows, import into a new --collection", r.underFormer)
	}
	if r.hasWordings && r.wordings == "" {
		r.Status.Notef("%s keeps no wordings; to fill them from this archive and rerank with them, "+
			"name their column with --wordings-column", r.class.Class)
	}
	if r.partialThreads > 0 {
		r.Status.Notef("threads that keep their stored body or answer, as the file may hold only some of their "+
			"posts: %d; if it holds the whole archive, pass --prune", r.partialThreads)
	}
}

// inBatches looks up what is stored for the questions, and works on them. It stops at the first error.
func (r *run) inBatches(ctx context.Context, questions iter.Seq2[archive.Question, error],
	work func(context.Context, []*entry) error,
) error {
	var batch []*entry
	size, done := 0, 0
	flush := func() error {
		if err := weaviate.ForEach(ctx, batch, r.lookUp); err != nil {
			return fmt.Errorf("reading what is stored, to change only what differs: %w", err)
		}
		err := work(ctx, batch)
		batch, size, done = nil, 0, done+len(batch)
		r.Status.AdvanceTo(done)
		return err
	}
	for q, err := range questions {
		batch, size = append(batch, &entry{Question: q}), size+len(q.Title)+len(q.Body)+len(q.Answer)
		if err == nil && (len(batch) == batchQuestions || size >= batchBytes) {
			err = flush()
		}
		if err != nil {
			return err
		}
	}
	return flush()
}
