package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"match2/reranker"
)

const (
	// maxPendingBytes bounds the texts that one sweep keeps for encoding. The next sweep reads the others again.
	maxPendingBytes = 32 << 20
	// These keep a request to a replica small.
	idsPerRequest, candidatesPerRequest = 20_000, 256
)

// share is what one scorer should hold of one scope.
type share struct {
	// settled are the IDs that needed no encoding last time, ascending. A sweep does not keep their texts.
	settled []int64

	// The Sweeper's mutex guards these.
	reranker.SweepStatus
	encodeFailed bool
}

func (s *share) missing() int { return s.Candidates - s.Encoded }

// backlog is what a share lacks.
type backlog struct {
	*share
	request reranker.EncodeRequest
}

// pass is one sweep.
type pass struct {
	*Sweeper
	cost         time.Duration // of reading and comparing, but not of waiting for a call that failed
	questions    int
	pendingBytes int
	// By scorer:
	failures []error // after which it is not asked again
	backlogs [][]backlog
}

func (s *Sweeper) newPass() *pass {
	s.update(func() { s.started++ })
	count := len(s.config.Scorers)
	return &pass{Sweeper: s, failures: make([]error, count), backlogs: make([][]backlog, count)}
}

func (p *pass) eachScorer(do func(i int, scorer Scorer)) {
	var running sync.WaitGroup
	for i, scorer := range p.config.Scorers {
		running.Go(func() { do(i, scorer) })
	}
	running.Wait()
}

// recoverAs turns a panic into an error. No request handler recovers a sweep's, so it would crash Weaviate.
func recoverAs(err *error, step string) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%s failed: %v", step, cause)
	}
}

// compare erases what is gone, and finds what is missing.
func (p *pass) compare(ctx context.Context) (err error) {
	defer recoverAs(&err, "reading the collections")
	var source string
	if p.config.Name != nil {
		if source, err = p.config.Name(ctx); err != nil {
			return err
		}
	}
	// The scorers are asked first. Or a new scope that another node stored meanwhile would look dropped.
	stored := make([][]reranker.Scope, len(p.config.Scorers))
	p.eachScorer(func(i int, scorer Scorer) {
		defer recoverAs(&p.failures[i], "listing the store")
		stored[i], p.failures[i] = scorer.Scopes(ctx, source)
	})
	started := time.Now()
	collections, err := p.config.Source(ctx)
	if err != nil {
		return err
	}
	p.cost = time.Since(started)
	active := p.follow(source, collections)
	p.eachScorer(func(i int, scorer Scorer) {
		for _, scope := range stored[i] {
			if p.shares[scope] == nil && p.failures[i] == nil {
				_, p.failures[i] = reconcile(ctx, scorer, scope, nil, nil)
			}
		}
	})
	for _, target := range active {
		p.compareScope(ctx, target)
	}
	return nil
}

type target struct {
	*Collection
	scope  reranker.Scope
	shares []*share
}

// follow gives every scope its shares, and returns the active ones.
// Those that lacked least come first, so that one large backlog does not keep the others waiting.
func (p *pass) follow(source string, collections []Collection) (active []target) {
	shares := map[reranker.Scope][]*share{}
	for _, collection := range collections {
		for i, tenant := range slices.Concat(collection.Active, collection.Inactive) {
			scope := reranker.Scope{Source: source, Collection: collection.Name, Tenant: tenant}
			for shares[scope] = p.shares[scope]; len(shares[scope]) < len(p.config.Scorers); {
				shares[scope] = append(shares[scope], new(share))
			}
			if i < len(collection.Active) {
				active = append(active, target{&collection, scope, shares[scope]})
			}
		}
	}
	p.update(func() { p.source, p.collections, p.listed, p.shares = source, collections, time.Now(), shares })
	slices.SortStableFunc(active, func(a, b target) int { return a.shares[0].missing() - b.shares[0].missing() })
	return active
}

func (p *pass) compareScope(ctx context.Context, t target) {
	started := time.Now()
	live, pending, unread := p.read(ctx, t)
	for i, share := range t.shares {
		asked := time.Now()
		var result reranker.ReconcileResult
		// After a partial read nothing is known to be gone.
		if unread == nil && p.failures[i] == nil {
			slices.Sort(live[i])
			live[i] = slices.Compact(live[i])
			result, p.failures[i] = reconcile(ctx, p.config.Scorers[i], t.scope, t.Models, live[i])
		}
		if err := cmp.Or(unread, p.failures[i]); err != nil {
			p.update(func() { share.Error = err.Error() })
			continue
		}
		p.cost += time.Since(asked)
		p.update(func() {
			share.Candidates, share.Encoded = len(live[i]), len(live[i])-len(result.Missing)
			share.Swept, share.Full, share.Error = started, result.Full, result.ModelError
		})
		if share.settled = live[i]; result.Full || len(result.Missing) == 0 {
			continue
		}
		share.settled = reranker.Without(live[i], result.Missing)
		request := reranker.EncodeRequest{Scope: t.scope, Models: t.Models}
		for _, id := range result.Missing {
			if candidate, kept := pending[id]; kept {
				request.Candidates = append(request.Candidates, candidate)
				p.pendingBytes += bytesOf(candidate)
			}
		}
		p.backlogs[i] = append(p.backlogs[i], backlog{share, request})
	}
}

// read returns the IDs of each scorer's candidates, and the texts of those that may be missing.
func (p *pass) read(ctx context.Context, t target) (live [][]int64, pending map[int64]reranker.Candidate, _ error) {
	shares, bytes := t.shares, p.pendingBytes
	live, pending = make([][]int64, len(shares)), map[int64]reranker.Candidate{}
	started, before, kept := time.Now(), p.cost, make([]bool, len(shares))
	for page, err := range t.Pages(ctx, t.scope.Tenant) {
		if err != nil {
			return nil, nil, err
		}
		p.questions += len(page)
		for _, candidate := range reranker.CandidatesOf(page) {
			id, i := candidate.ID(), 0
			if len(shares) > 1 {
				i = p.config.ScorerOf(candidate)
			}
			live[i] = append(live[i], id)
			_, settled := slices.BinarySearch(shares[i].settled, id)
			// A share that could not be encoded tries one text, or its backlog would keep out everyone else's.
			waits := p.failures[i] != nil || shares[i].encodeFailed && kept[i]
			if !settled && !waits && bytes < maxPendingBytes {
				pending[id], bytes, kept[i] = candidate, bytes+bytesOf(candidate), true
			}
		}
		p.cost = before + time.Since(started)
	}
	return live, pending, ctx.Err()
}

func bytesOf(c reranker.Candidate) int {
	const overhead = 100
	return overhead + len(c.Question) + len(c.Answer) + len(c.WordingOf)
}

// reconcile sends the live IDs in ranges that together cover all IDs.
func reconcile(
	ctx context.Context, scorer Scorer, scope reranker.Scope, models []string, live []int64,
) (sum reranker.ReconcileResult, failure error) {
	defer recoverAs(&failure, "erasing")
	request := reranker.ReconcileRequest{Scope: scope, Models: models, First: math.MinInt64}
	for {
		count := min(len(live), idsPerRequest)
		if request.Live, live, request.Last = live[:count], live[count:], math.MaxInt64; len(live) > 0 {
			request.Last = live[0] - 1
		}
		result, err := scorer.Reconcile(ctx, request)
		sum.Missing, sum.Full, sum.ModelError = append(sum.Missing, result.Missing...), result.Full, result.ModelError
		if err != nil || len(live) == 0 {
			return sum, err
		}
		request.First = live[0]
	}
}

// encode works off the backlogs for a limited time, and says whether another sweep could do more at once.
func (p *pass) encode(ctx context.Context, limit time.Duration) (unfinished bool) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	p.eachScorer(func(i int, scorer Scorer) {
		full := false
		for _, b := range p.backlogs[i] {
			var err error
			request := b.request
			for request.Candidates = range slices.Chunk(b.request.Candidates, candidatesPerRequest) {
				if err != nil || full || ctx.Err() != nil {
					break
				}
				if err = encodeBatch(ctx, scorer, request); err == nil {
					p.update(func() { b.Encoded += len(request.Candidates) })
				}
			}
			p.update(func() {
				full = full || errors.Is(err, reranker.ErrFull)
				b.Full, b.encodeFailed = full, err != nil && !full && ctx.Err() == nil
				if b.encodeFailed {
					b.Error = err.Error()
				} else if b.missing() > 0 && !full {
					unfinished = true
				}
			})
		}
	})
	return unfinished
}

func encodeBatch(ctx context.Context, scorer Scorer, request reranker.EncodeRequest) (err error) {
	defer recoverAs(&err, "encoding")
	return scorer.Encode(ctx, request)
}
