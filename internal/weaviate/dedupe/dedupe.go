// Package dedupe finds the likely duplicates within a whole collection.
package dedupe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"match2/internal/weaviate"
	"match2/internal/weaviate/collection"
)

// maxRefusalsInARow distinguishes a fault of the server from a fault of one question.
const maxRefusalsInARow = 10

// Searcher is what Find needs of a *collection.Searcher.
type Searcher interface {
	All(ctx context.Context) ([]collection.Entry, error)
	Search(ctx context.Context, request collection.Request) ([]collection.Hit, error)
}

// Options adjust Find. Their functions are called one at a time.
type Options struct {
	MinScore   float64
	Candidates int
	Model      string
	Parallel   int // Searches at once; 1 if 0.
	// Journal, if not nil, holds the work of earlier runs, and is given this one's.
	Journal *Journal
	// Checked questions are not searched for, but can be found.
	Checked Checked
	// Listed are the pairs in the file that the result will replace. The undecided ones stay.
	Listed []Listed

	// OnSkip is called for each question that could not be searched for.
	OnSkip func(error)
	// OnStart gets the number of questions left to search for, and OnProgress how many of those are done.
	OnStart    func(total int)
	OnProgress func(done int)
}

// Result is what Find found.
type Result struct {
	Questions int     // That were to be searched for.
	Searched  int     // Those whose candidates were all scored.
	Pairs     []Pair  // By group, then best first.
	Checked   Checked // By this run or before.
}

// Find searches for each question among the others, less the confirmed duplicates and the rejected pairs.
// With an error, it returns what it found before.
func Find(ctx context.Context, searcher Searcher, options Options) (Result, error) {
	questions, err := searcher.All(ctx)
	if err != nil {
		return Result{}, err
	}
	state := newState(questions, options.Checked)
	state.carryOver(options.Listed)
	if options.Journal != nil {
		for _, done := range options.Journal.steps {
			state.apply(done)
		}
	}
	r := &run{searcher: searcher, options: options, state: state}
	err = r.searchAll(ctx, r.remaining())
	result := state.result()
	if err == nil && result.Searched == 0 {
		err = r.lastRefusal
	}
	return result, err
}

type run struct {
	searcher Searcher
	options  Options

	mutex          sync.Mutex
	state          *state
	done, refusals int
	lastRefusal    error
}

func (r *run) remaining() (questions []*node) {
	for _, question := range r.state.nodes {
		switch {
		case question.old || question.searched:
		case strings.TrimSpace(question.Text) == "":
			r.skip(question, errors.New("it has no text"))
		default:
			questions = append(questions, question)
		}
	}
	return questions
}

func (r *run) searchAll(ctx context.Context, questions []*node) error {
	if r.options.OnStart != nil {
		r.options.OnStart(len(questions))
	}
	requests, running := errgroup.WithContext(ctx)
	requests.SetLimit(max(r.options.Parallel, 1))
	for _, question := range questions {
		if running.Err() != nil {
			break
		}
		requests.Go(func() error {
			done, err := r.search(running, question)
			return r.record(question, done, err)
		})
	}
	return cmp.Or(requests.Wait(), context.Cause(ctx))
}

func (r *run) search(ctx context.Context, question *node) (step, error) {
	hits, err := r.searcher.Search(ctx, collection.Request{
		Text:        question.Text,
		Candidates:  r.options.Candidates,
		Exclude:     []string{question.UUID},
		Rerank:      &collection.Rerank{Model: r.options.Model, MinScore: r.options.MinScore},
		SkipAnswers: true,
	})
	done := step{Question: question.key, Likely: map[key]float64{}}
	for _, hit := range hits {
		done.Likely[keyOf(hit.Summary)] = hit.Score
	}
	return done, err
}

func (r *run) record(question *node, done step, err error) error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	switch _, refused := errors.AsType[*weaviate.QueryError](err); {
	case refused:
		r.lastRefusal = err
		if r.refusals++; r.refusals >= maxRefusalsInARow {
			return fmt.Errorf("stopped after %d failed searches in a row: %w", maxRefusalsInARow, err)
		}
		r.skip(question, err)
	case err != nil:
		return err
	default:
		r.refusals = 0
		r.state.apply(done)
		if err := r.options.Journal.append(done); err != nil {
			return err
		}
	}
	r.done++
	if r.options.OnProgress != nil {
		r.options.OnProgress(r.done)
	}
	return nil
}

func (r *run) skip(question *node, err error) {
	if r.options.OnSkip != nil {
		r.options.OnSkip(fmt.Errorf("question %q: %w", question.ID, err))
	}
}
