package remote

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/dgryski/go-rendezvous"

	"match2/reranker"
)

var errSlow = errors.New("another replica answered first")

// attempt is one shard on its way to one replica.
type attempt struct {
	replica *Replica
	indices []int
	isRetry bool
	// These are set when it is sent to the call's results.
	replies []scoredBatch
	err     error
}

// call is the state of one fanOut. Only that function's goroutine changes it.
type call struct {
	replicas []*Replica
	request  reranker.Request

	results  chan *attempt
	finished chan struct{}
	running  []*attempt
	done     []bool // by candidate
	failures map[*Replica]error
}

// fanOut sends each candidate to the replica that it hashes to, and returns the replies in no particular order.
// A failed shard is divided among the other replicas. So is a shard that is still running after half of ctx's time,
// and then the first reply counts. ctx must have a deadline.
func fanOut(ctx context.Context, replicas []*Replica, request reranker.Request) (replies []scoredBatch, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	c := &call{
		replicas: replicas, request: request, results: make(chan *attempt), finished: make(chan struct{}),
		done: make([]bool, len(request.Candidates)), failures: map[*Replica]error{},
	}
	defer close(c.finished)
	deadline, _ := ctx.Deadline()
	halfTime := time.After(time.Until(deadline) / 2)

	c.start(ctx, c.pending(), c.choose(nil), false)
	for slices.Contains(c.done, false) {
		select {
		case <-halfTime:
			c.hedge(ctx)
		case result := <-c.results:
			replies = append(replies, result.replies...)
			if err := c.finish(ctx, result); err != nil {
				return nil, err
			}
		}
	}
	for _, overtaken := range c.running {
		if !overtaken.isRetry {
			overtaken.replica.record(errSlow)
		}
	}
	return replies, nil
}

// pending returns the indices of the candidates that are not done.
func (c *call) pending() (indices []int) {
	for i, done := range c.done {
		if !done {
			indices = append(indices, i)
		}
	}
	return indices
}

// choose returns the healthy replicas that have not failed in this call and are not excluded.
// If there are none, it includes the unhealthy ones: one may just have recovered, and a frozen one fails at once.
func (c *call) choose(excluded []*Replica) []*Replica {
	eligible := slices.DeleteFunc(slices.Clone(c.replicas), func(r *Replica) bool {
		return c.failures[r] != nil || slices.Contains(excluded, r)
	})
	healthy := slices.DeleteFunc(slices.Clone(eligible), func(r *Replica) bool { return !r.healthy() })
	if len(healthy) == 0 {
		return eligible
	}
	return healthy
}

func (c *call) start(ctx context.Context, indices []int, replicas []*Replica, isRetry bool) {
	hash, shards := newHash(replicas), map[*Replica][]int{}
	for _, i := range indices {
		r := replicas[hash(c.request.Candidates[i])]
		shards[r] = append(shards[r], i)
	}
	for r, shard := range shards {
		a := &attempt{replica: r, indices: shard, isRetry: isRetry}
		c.running = append(c.running, a)
		go func() {
			a.replies, a.err = r.score(ctx, c.request, shard)
			select {
			case c.results <- a:
			case <-c.finished:
			}
		}()
	}
}

// hedge also sends the unfinished candidates to the replicas that are not working on this call.
func (c *call) hedge(ctx context.Context) {
	var slow []*Replica
	for _, a := range c.running {
		slow = append(slow, a.replica)
	}
	if others := c.choose(slow); len(others) > 0 {
		c.start(ctx, c.pending(), others, true)
	}
}

// finish records an attempt's result, and retries it if it failed. It returns an error if the call cannot succeed.
func (c *call) finish(ctx context.Context, result *attempt) error {
	c.running = slices.DeleteFunc(c.running, func(a *attempt) bool { return a == result })
	if result.err == nil {
		result.replica.record(nil)
		for _, i := range result.indices {
			c.done[i] = true
		}
		return nil
	}
	if ctx.Err() != nil {
		// The caller's deadline or cancellation does not count against the replica.
		c.failures[result.replica] = result.replica.wrap(ctx.Err())
		return joinFailures(c.failures)
	}
	if c.failures[result.replica] == nil {
		c.failures[result.replica] = result.err
		result.replica.record(result.err)
	}
	lost := slices.DeleteFunc(slices.Clone(result.indices), c.isCovered)
	if len(lost) == 0 {
		return nil
	}
	// A refused shard is retried only once, because more would multiply an overload.
	refused := errors.Is(result.err, reranker.ErrBusy) || isClientError(result.err)
	others := c.choose(nil)
	if len(others) == 0 || refused && result.isRetry {
		return joinFailures(c.failures)
	}
	c.start(ctx, lost, others, true)
	return nil
}

// isCovered reports whether a candidate is done, or part of a running attempt.
func (c *call) isCovered(index int) bool {
	return c.done[index] || slices.ContainsFunc(c.running, func(a *attempt) bool {
		_, found := slices.BinarySearch(a.indices, index)
		return found
	})
}

// joinFailures is a client error only if every failure is one. A replica that failed otherwise might have served it.
func joinFailures(byReplica map[*Replica]error) error {
	failures := slices.Collect(maps.Values(byReplica))
	if slices.ContainsFunc(failures, func(err error) bool { return !isClientError(err) }) {
		for i, err := range failures {
			if isClientError(err) {
				failures[i] = errors.New(err.Error())
			}
		}
	}
	return errors.Join(failures...)
}

// newHash returns a function that gives the index of a candidate's replica, by rendezvous hashing. Adding or removing a
// replica moves only its own shard, whatever their order. Changing the hash would leave every store cold.
// It goes by the question, so that its answers and wordings, which share encodings, go to one replica.
func newHash(replicas []*Replica) func(reranker.Candidate) int {
	addresses := addressesOf(replicas)
	hash := rendezvous.New(addresses, xxhash.Sum64String)
	return func(c reranker.Candidate) int {
		return slices.Index(addresses, hash.Lookup(cmp.Or(c.WordingOf, c.Question)))
	}
}
