package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"match2/internal/dataset/labels"
	"match2/internal/eval/timing"
	"match2/internal/render"
	"match2/reranker"
)

// giveUpAfter is how many failures in a row end an arm, or the searching.
const giveUpAfter = 5

var (
	failedArm   = render.Reason{Code: "failed_arm", Message: "an arm that could not be reached, or failed too often"}
	failedQuery = render.Reason{
		Code: "failed_query", Message: "a query that an arm failed on, and so was left out for every arm",
	}
	failedSearch = render.Reason{Code: "failed_search", Message: "a query that Weaviate did not answer"}
)

// Experiment is what to compare.
type Experiment struct {
	Source string // of the queries, for the report's heading
	Set    labels.Set
	// Arms' first is compared with each of the others.
	Arms []Arm
	// Search finds a query's candidates. It is nil if they are fixed.
	Search    func(ctx context.Context, query labels.Query) ([]labels.Candidate, error)
	Precision float64 // that a threshold is wanted for
	// WithoutDuplicate is the share of a bot's queries that have no duplicate. If nil, the labels decide.
	WithoutDuplicate *float64
	// OnProgress, if set, gets the number of queries that are done.
	OnProgress func(done int)
}

// scoredQuery has a grade and each arm's score for each of its candidates.
type scoredQuery struct {
	labels.Query
	documents []reranker.Document
	grades    []int
	scores    map[string][]float64
}

// run is an experiment under way.
type run struct {
	Experiment
	arms        []*runningArm
	queries     []scoredQuery
	problems    render.Tally
	searchTimes []float64
}

// Run scores every query with every arm, one call at a time so that no time includes another's work.
func (e Experiment) Run(ctx context.Context) (*Report, error) {
	r := &run{Experiment: e, problems: slices.Clone(e.Set.Problems)}
	for _, arm := range e.Arms {
		r.addArm(ctx, arm)
	}
	var searchError error
	failedSearches := 0
	for done, query := range e.Set.Queries {
		if ctx.Err() != nil || !r.hasScorer() {
			break
		}
		if failedSearches < giveUpAfter {
			query.Candidates, searchError = r.candidates(ctx, query)
		}
		if searchError != nil {
			failedSearches++
			r.problems.Add(failedSearch, "%s: %v", query.ID, searchError)
		} else {
			failedSearches = 0
			r.score(ctx, query)
		}
		if e.OnProgress != nil {
			e.OnProgress(done + 1)
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if len(r.queries) == 0 && searchError != nil {
		return nil, searchError
	}
	r.keepCommonQueries()
	if !r.hasScorer() || len(r.queries) == 0 {
		err := errors.New("there is nothing to compare")
		for _, entry := range r.problems {
			if entry.Reason == failedArm || entry.Reason == failedQuery {
				err = fmt.Errorf("%w: %s", err, entry.Examples())
			}
		}
		return nil, err
	}
	return r.report(ctx), ctx.Err()
}

// hasScorer is false once failures have left no arm, or only the order of the search.
func (r *run) hasScorer() bool {
	return len(r.arms) == len(r.Arms) || slices.ContainsFunc(r.arms, func(arm *runningArm) bool {
		return arm.Score != nil
	})
}

// addArm calls the arm once, untimed: that loads its model, or shows at once that it is down.
func (r *run) addArm(ctx context.Context, arm Arm) {
	if arm.Score != nil {
		probe := reranker.Request{
			Query: "ready?", Candidates: []reranker.Candidate{{Question: "Is it?", Answer: "It is."}},
		}
		if _, err := arm.Score(ctx, probe); err != nil {
			r.problems.Add(failedArm, "%s: %v", arm.Name, err)
			return
		}
	}
	r.arms = append(r.arms, &runningArm{Arm: arm})
}

func (r *run) candidates(ctx context.Context, query labels.Query) ([]labels.Candidate, error) {
	if r.Search == nil {
		return query.Candidates, nil
	}
	started := time.Now()
	candidates, err := r.Search(ctx, query)
	if err == nil {
		r.searchTimes = append(r.searchTimes, timing.MillisecondsSince(started))
	}
	return candidates, err
}

func (r *run) score(ctx context.Context, query labels.Query) {
	scored := scoredQuery{Query: query, scores: map[string][]float64{}}
	for _, candidate := range query.Candidates {
		scored.documents = append(scored.documents, candidate.Document())
		scored.grades = append(scored.grades, query.Grades[candidate.ID])
	}
	for _, arm := range r.arms {
		scores, err := arm.score(ctx, query.Text, scored.documents)
		if err != nil {
			arm.failures = append(arm.failures, failure{query.ID, err})
			arm.failedInRow++
		} else {
			scored.scores[arm.Name], arm.failedInRow = scores, 0
		}
	}
	r.queries = append(r.queries, scored)
	r.dropArms(func(arm *runningArm) bool { return arm.failedInRow == giveUpAfter })
}

func (r *run) dropArms(failed func(*runningArm) bool) {
	r.arms = slices.DeleteFunc(r.arms, func(arm *runningArm) bool {
		if !failed(arm) {
			return false
		}
		r.problems.Add(failedArm, "%s, on %d of %d queries: %v", arm.Name, len(arm.failures), len(r.queries),
			arm.failures[len(arm.failures)-1].err)
		return true
	})
}

// keepCommonQueries makes the comparison a paired one. An arm that failed on most queries is dropped.
func (r *run) keepCommonQueries() {
	r.dropArms(func(arm *runningArm) bool { return 2*len(arm.failures) > len(r.queries) })
	reasons := map[string]string{}
	for _, arm := range r.arms {
		for _, failure := range arm.failures {
			reasons[failure.query] = cmp.Or(reasons[failure.query], fmt.Sprintf("%s: %v", arm.Name, failure.err))
		}
	}
	r.queries = slices.DeleteFunc(r.queries, func(query scoredQuery) bool {
		reason, failed := reasons[query.ID]
		if failed {
			r.problems.Add(failedQuery, "%s (%s)", query.ID, reason)
		}
		return failed
	})
}

// order returns the candidates' positions, best first. Ties keep the order they came in, as in a real query.
func (q scoredQuery) order(arm string) []int {
	scores := q.scores[arm]
	order := make([]int, len(scores))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	return order
}

func (q scoredQuery) isDuplicate(position int) bool { return q.grades[position] > 0 }
