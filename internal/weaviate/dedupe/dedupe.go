// Package dedupe finds the likely duplicates within a whole collection.
package dedupe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"match2/internal/progress"
	"match2/internal/weaviate"
	"match2/internal/weaviate/collection"
)

// maxRefusalsInARow distinguishes a fault of the server from a fault of one question.
const maxRefusalsInARow = 10

// Searcher is what Find needs of a *collection.Searcher.
type Searcher interface {
	Search(ctx context.Context, request collection.Request) ([]collection.Hit, error)
}

// Options adjust Find.
type Options struct {
	MinScore   float64
	Candidates int
	Model      string
	Parallel   int // Searches at once; 1 if 0.
	// Journal holds the work of an interrupted run, and is given this one's.
	Journal Journal
	// Checked questions are not searched for, but can be found.
	Checked Checked
	// Listed are the pairs in the file that the result will replace. The undecided ones stay.
	Listed []Listed
	Status *progress.Reporter
}

// Result is what Find found.
type Result struct {
	Questions int     // That were to be searched for.
	Searched  int     // Those whose candidates were all scored.
	Pairs     []Pair  // By group, then best first.
	Checked   Checked // By this run or before.
}

// node is a question and what has been done for it.
type node struct {
	collection.Entry
	old      bool // An earlier run has checked it, so it is only a candidate.
	searched bool
}

type run struct {
	Options
	nodes []*node
	byKey map[key]*node
	best  map[[2]string]Pair // By both UUIDs.
}

// Find searches for each question among the others, less the confirmed duplicates and the rejected pairs.
// With an error, it returns what it found before.
func Find(ctx context.Context, searcher Searcher, questions []collection.Entry, options Options) (Result, error) {
	r := &run{Options: options, byKey: map[key]*node{}, best: map[[2]string]Pair{}}
	for _, question := range questions {
		if !question.IsDuplicate {
			next := &node{Entry: question, old: r.Checked[checkedKey(question)]}
			r.byKey[keyOf(question.Summary)], r.nodes = next, append(r.nodes, next)
		}
	}
	listed := r.findListed()
	for _, done := range r.Journal.steps {
		r.apply(done)
	}
	if len(r.Journal.steps) > 0 {
		r.Status.Note("resuming from " + r.Journal.path)
	}
	err := r.searchAll(ctx, searcher)
	for pair, score := range listed {
		// Only searches for both questions can show that they are no longer a pair.
		if !pair[0].searched || !pair[1].searched {
			r.keep(pair[0], pair[1], score)
		}
	}
	result := Result{Pairs: group(r.best), Checked: Checked{}}
	for _, question := range r.nodes {
		if question.old || question.searched {
			result.Checked[checkedKey(question.Entry)] = true
		}
		if !question.old {
			result.Questions++
		}
		if question.searched {
			result.Searched++
		}
	}
	return result, err
}

// findListed returns the scores of the listed pairs. Where a row cannot be taken as it stands, or one of its questions
// has changed, both are searched for again.
func (r *run) findListed() map[[2]*node]float64 {
	byID, scores := map[string][]*node{}, map[[2]*node]float64{}
	for _, question := range r.nodes {
		byID[plainID(question.ID)] = append(byID[plainID(question.ID)], question)
	}
	for _, row := range r.Listed {
		asked, found := byID[row.ID], byID[row.DuplicateID]
		isPair := len(asked) == 1 && len(found) == 1 && asked[0] != found[0]
		if asked == nil || found == nil || isPair && rejected(asked[0], found[0]) {
			continue // One was deleted, or a person has decided.
		}
		score, err := strconv.ParseFloat(row.Score, 64)
		if isPair = isPair && err == nil && 0 <= score && score <= 1; isPair {
			scores[[2]*node{asked[0], found[0]}] = score
		}
		if !isPair || !asked[0].old || !found[0].old {
			for _, question := range slices.Concat(asked, found) {
				question.old = false
			}
		}
	}
	return scores
}

func (r *run) searchAll(ctx context.Context, searcher Searcher) error {
	remaining := slices.DeleteFunc(slices.Clone(r.nodes), func(q *node) bool { return q.old || q.searched })
	var mutex sync.Mutex
	var done, refusals int
	requests, running := errgroup.WithContext(ctx)
	requests.SetLimit(max(r.Parallel, 1))
	r.Status.Start("Searching", len(remaining))
	defer r.Status.Stop()
	for i := 0; i < len(remaining) && running.Err() == nil; i++ {
		requests.Go(func() error {
			found, err := r.search(running, searcher, remaining[i])
			mutex.Lock()
			defer mutex.Unlock()
			done++
			r.Status.AdvanceTo(done)
			switch _, refused := errors.AsType[*weaviate.QueryError](err); {
			case err == nil:
				refusals = 0
				r.apply(found)
				return r.Journal.append(found)
			case refused:
				if refusals++; refusals == maxRefusalsInARow || refusals == len(r.nodes) {
					return fmt.Errorf("stopped after %d failed searches in a row: %w", refusals, err)
				}
			case !errors.Is(err, errNoText):
				return err
			}
			r.Status.Skip(fmt.Errorf("question %q: %w", remaining[i].ID, err))
			return nil
		})
	}
	return cmp.Or(requests.Wait(), context.Cause(ctx))
}

var errNoText = errors.New("it has no text")

func (r *run) search(ctx context.Context, searcher Searcher, question *node) (step, error) {
	if strings.TrimSpace(question.Text) == "" {
		return step{}, errNoText
	}
	request := collection.Request{
		Text:        question.Text,
		Candidates:  r.Candidates,
		Exclude:     []string{question.UUID},
		Rerank:      &collection.Rerank{Model: r.Model, MinScore: r.MinScore},
		SkipAnswers: true,
	}
	hits, err := searcher.Search(ctx, request)
	if err != nil {
		return step{}, err
	}
	done := step{Question: keyOf(question.Summary), Likely: map[key]float64{}}
	searches := map[string][]collection.Hit{}
	for _, hit := range hits {
		// Lines that two questions share may come from a form, as titles and signatures do, and can outweigh the rest.
		// So such a pair gets the mean of its score and that of a search without them.
		own, shares := linesNotIn(question.Text, hit.Text)
		if other, _ := linesNotIn(hit.Text, question.Text); shares && own != "" && other != "" {
			if _, searched := searches[own]; !searched {
				request.Text, request.Rerank = own, &collection.Rerank{Model: r.Model}
				if searches[own], err = searcher.Search(ctx, request); err != nil {
					return step{}, err
				}
			}
			hit.Score /= 2
			for _, again := range searches[own] {
				if again.UUID == hit.UUID {
					hit.Score += again.Score / 2
				}
			}
		}
		if hit.Score >= r.MinScore {
			done.Likely[keyOf(hit.Summary)] = hit.Score
		}
	}
	return done, nil
}

// linesNotIn returns the text less the lines that the other has too, and whether there were any.
func linesNotIn(text, other string) (rest string, shares bool) {
	fold := func(line string) string { return strings.ToLower(strings.TrimSpace(line)) }
	others := map[string]bool{}
	for line := range strings.Lines(other) {
		others[fold(line)] = fold(line) != ""
	}
	lines := strings.Split(text, "\n")
	own := slices.DeleteFunc(lines, func(line string) bool { return others[fold(line)] })
	return strings.TrimSpace(strings.Join(own, "\n")), len(own) < len(lines)
}

// apply skips the questions that the collection did not hold when this run began.
func (r *run) apply(done step) {
	question := r.byKey[done.Question]
	if question == nil {
		return
	}
	question.old, question.searched = false, true
	for likely, score := range done.Likely {
		if duplicate := r.byKey[likely]; duplicate != nil && !rejected(question, duplicate) {
			r.keep(question, duplicate, score)
		}
	}
}

func rejected(a, b *node) bool {
	return slices.Contains(a.Rejected, b.ID) || slices.Contains(b.Rejected, a.ID)
}

// keep remembers the better of a pair's two directions. They differ, as only the candidate brings its answer.
func (r *run) keep(asked, found *node, score float64) {
	pair := pairOf(&asked.Entry, &found.Entry, score)
	pair.FromDuplicate = pair.Duplicate == &asked.Entry
	both := [2]string{pair.Original.UUID, pair.Duplicate.UUID}
	if other, seen := r.best[both]; !seen || score > other.Score || score == other.Score && asked.UUID < found.UUID {
		r.best[both] = pair
	}
}
