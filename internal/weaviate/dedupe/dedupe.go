// Package dedupe finds the likely duplicates within a whole collection.
//
// It lists every question's candidates first, and scores them afterwards, a block of candidates at a
// time. Searching and scoring together would visit the candidates at random, and once a collection
// outgrew the server's cache, each would be encoded again for most of the questions that find it.
package dedupe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"match2/internal/weaviate"
	"match2/internal/weaviate/collection"
)

const (
	// DefaultBlockSize fits in the server's default cache several times over.
	DefaultBlockSize = 4000

	// maxRefusalsInARow tells a fault of the server from a fault of one question.
	maxRefusalsInARow = 10
)

// Searcher is what Find needs of a *collection.Searcher.
type Searcher interface {
	All(ctx context.Context) iter.Seq2[collection.Entry, error]
	Search(ctx context.Context, request collection.Request) ([]collection.Hit, error)
}

// Options adjust Find. Their functions are called one at a time.
type Options struct {
	MinScore   float64
	Candidates int
	Model      string
	Parallel   int // Searches at once; 1 if 0.
	BlockSize  int // DefaultBlockSize if 0.
	// Journal, if not nil, holds the work of earlier runs, and is given this one's.
	Journal *Journal
	// Checked questions are not searched for, but can be found.
	Checked Checked

	// OnSkip is told of each question that could not be searched for.
	OnSkip func(error)
	// OnStage is told when a stage begins, and OnProgress how much of its total is done.
	OnStage    func(activity string, total int)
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
	state := newState()
	for question, err := range searcher.All(ctx) {
		if err != nil {
			return Result{}, err
		}
		if !question.IsDuplicate {
			state.add(question, options.Checked)
		}
	}
	if err := options.Journal.replay(state.apply); err != nil {
		return Result{}, err
	}
	r := &run{searcher: searcher, options: options, state: state}
	err := r.stage(ctx, "Searching", r.searches(), r.search)
	if err == nil {
		err = r.stage(ctx, "Scoring", byBlock(state.nodes, cmp.Or(options.BlockSize, DefaultBlockSize)), r.score)
	}
	result := state.result()
	if err == nil && result.Searched == 0 {
		err = r.lastRefusal
	}
	return result, err
}

// task is one request: the search for a question's candidates, or the scoring of some of them.
type task struct {
	question   *node
	candidates []*node
}

// size is the task's share of its stage's progress.
func (t task) size() int { return max(len(t.candidates), 1) }

type run struct {
	searcher Searcher
	options  Options

	mutex          sync.Mutex
	state          *state
	done, refusals int
	lastRefusal    error
}

func (r *run) searches() []task {
	var tasks []task
	for _, question := range r.state.nodes {
		switch {
		case question.old || question.searched:
		case strings.TrimSpace(question.Text) == "":
			r.skip(question, errors.New("it has no text"))
		default:
			tasks = append(tasks, task{question: question})
		}
	}
	return tasks
}

func (r *run) request(t task) collection.Request {
	return collection.Request{Text: t.question.Text, Candidates: r.options.Candidates, Exclude: []string{t.question.UUID}, SkipAnswers: true}
}

func (r *run) search(ctx context.Context, t task) (step, error) {
	hits, err := r.searcher.Search(ctx, r.request(t))
	done := step{Question: t.question.key}
	// The question may not be among its own hits, and then there is one too many.
	for _, hit := range hits[:min(len(hits), cmp.Or(r.options.Candidates, collection.DefaultCandidates))] {
		done.Found = append(done.Found, keyOf(hit.Summary))
	}
	return done, err
}

func (r *run) score(ctx context.Context, t task) (step, error) {
	request := r.request(t)
	request.Rerank = &collection.Rerank{Model: r.options.Model, MinScore: r.options.MinScore}
	done := step{Question: t.question.key, Likely: map[key]float64{}}
	for _, candidate := range t.candidates {
		request.Among, done.Scored = append(request.Among, candidate.UUID), append(done.Scored, candidate.key)
	}
	hits, err := r.searcher.Search(ctx, request)
	for _, hit := range hits {
		done.Likely[keyOf(hit.Summary)] = hit.Score
	}
	return done, err
}

func (r *run) stage(ctx context.Context, activity string, tasks []task, do func(context.Context, task) (step, error)) error {
	total := 0
	for _, t := range tasks {
		total += t.size()
	}
	if r.done = 0; r.options.OnStage != nil {
		r.options.OnStage(activity, total)
	}
	requests, running := errgroup.WithContext(ctx)
	requests.SetLimit(max(r.options.Parallel, 1))
	for _, t := range tasks {
		if running.Err() != nil {
			break
		}
		requests.Go(func() error {
			done, err := do(running, t)
			return r.record(t, done, err)
		})
	}
	return cmp.Or(requests.Wait(), context.Cause(ctx))
}

func (r *run) record(t task, done step, err error) error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	switch _, refused := errors.AsType[*weaviate.QueryError](err); {
	case refused:
		r.lastRefusal = err
		if r.refusals++; r.refusals >= maxRefusalsInARow {
			return fmt.Errorf("stopped after %d failed searches in a row: %w", maxRefusalsInARow, err)
		}
		r.skip(t.question, err)
	case err != nil:
		return err
	default:
		r.refusals = 0
		r.state.apply(done)
		if err := r.options.Journal.append(done); err != nil {
			return err
		}
	}
	if r.done += t.size(); r.options.OnProgress != nil {
		r.options.OnProgress(r.done)
	}
	return nil
}

func (r *run) skip(question *node, err error) {
	if r.options.OnSkip != nil {
		r.options.OnSkip(fmt.Errorf("question %q: %w", question.ID, err))
	}
}
