// Package sweep keeps the scorers' stores in step with the collections.
//
// A sweep reads every question, has each scorer erase what it did not find, and then has it encode what is missing.
// It compares states and listens to no events, so it repairs whatever a restart, a restore or a fault has left.
package sweep

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"sync"
	"time"

	"match2/reranker"
	"match2/schema"
)

const (
	minRest = 5 * time.Second
	// Resting this many times as long as reading takes keeps an idle sweep near 4% of a core.
	restFactor = 24
	// In a small archive a deleted text must go within a minute, even if a busy machine makes reading slow.
	// So its rest is cut to smallRest, but to no less than minRestFactor times the reading.
	smallArchive, smallRest, minRestFactor = 20_000, 45 * time.Second, 6
	// Encoding is interrupted by the next sweep, so that erasing does not wait for a large backlog.
	minEncodeTime, encodeFactor = 20 * time.Second, 5
	// The shortest of this many sweeps counts as their cost. One that met a busy moment must not delay the next.
	costSamples = 3
)

// Source lists all the collections to follow. Whatever it leaves out is erased, so it must fail if it is unsure.
type Source func(ctx context.Context) ([]Collection, error)

// Collection is one that is followed.
type Collection struct {
	Name   string
	Models []string
	// Settings are reported, if Weaviate does not hold them.
	Settings map[string]any
	// Problem says why it cannot be followed as it is defined now. It then has no tenants, so all is erased.
	Problem error
	// Active are the tenants to read, or "" alone if it has no tenants. What is stored for the Inactive ones is kept.
	Active, Inactive []string
	// Pages yields all of a tenant's questions. An error ends the sequence.
	Pages func(ctx context.Context, tenant string) iter.Seq2[[]reranker.Document, error]
}

// Scorer is a process that stores encodings.
type Scorer struct {
	Address string // empty for this process
	reranker.Cache
}

// Config says what a Sweeper follows, and for whom.
type Config struct {
	// Name returns the source's name, for scorers that several sources share. Without it, the name is empty.
	Name    func(context.Context) (string, error)
	Source  Source
	Scorers []Scorer
	// ScorerOf returns the index of the scorer that a candidate belongs to. It is needed if there are several.
	ScorerOf func(reranker.Candidate) int
	// Warn is told of a fault when it begins.
	Warn func(error)
}

// Sweeper runs sweeps one after another. It is a prometheus.Collector.
type Sweeper struct {
	config Config
	wake   chan struct{}
	warned map[string]bool

	// Only Run's goroutine changes these, under the mutex, but for each share's progress.
	mutex             sync.Mutex
	started, compared int
	costs             []time.Duration
	failure           error // of the source
	source            string
	collections       []Collection
	listed            time.Time                   // when the source gave the collections
	shares            map[reranker.Scope][]*share // by scorer
}

// New returns a Sweeper that has not started.
func New(config Config) *Sweeper {
	return &Sweeper{
		config: config, wake: make(chan struct{}, 1), warned: map[string]bool{},
		// The first sweep also waits for Weaviate to load its shards, so its cost must not count alone.
		costs: []time.Duration{0},
	}
}

// Run sweeps until ctx ends.
func (s *Sweeper) Run(ctx context.Context) {
	for ctx.Err() == nil {
		p := s.newPass()
		failure := p.compare(ctx)
		s.update(func() {
			s.compared, s.failure = s.started, failure
			s.costs = append(s.costs[max(0, len(s.costs)+1-costSamples):], p.cost)
		})
		cost := slices.Min(s.costs)
		rest := time.After(restAfter(cost, p.questions))
		unfinished := p.encode(ctx, max(minEncodeTime, encodeFactor*cost))
		if ctx.Err() != nil {
			return
		}
		if s.warnOfNewFaults(); !unfinished {
			select {
			case <-rest:
			case <-s.wake:
			case <-ctx.Done():
			}
		}
	}
}

func restAfter(cost time.Duration, questions int) time.Duration {
	rest := max(minRest, restFactor*cost)
	if questions <= smallArchive {
		return min(rest, max(smallRest, minRestFactor*cost))
	}
	return rest
}

func (s *Sweeper) update(change func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	change()
}

// ModelsOf returns the models that score a collection's queries. An arm of weight 0 counts: it may be about to start.
func ModelsOf(settings schema.Settings) (models []string) {
	settings.Model = cmp.Or(settings.Model, reranker.DefaultModel)
	for setting, model := range settings.Models() {
		if (setting != "model" || settings.Experiment == nil) && !slices.Contains(models, model) {
			models = append(models, model)
		}
	}
	return models
}
