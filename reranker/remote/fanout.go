package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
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
	indices []int // of its candidates in the request, ascending
	isRetry bool
	// These are set when it is sent to the call's results.
	reranker.Result
	mixed bool // The replica's model changed between two batches.
	err   error
}

func (a *attempt) has(index int) bool {
	_, found := slices.BinarySearch(a.indices, index)
	return found
}

func (a *attempt) run(ctx context.Context, request reranker.Request) error {
	var shard []reranker.Candidate
	for _, i := range a.indices {
		shard = append(shard, request.Candidates[i])
	}
	for _, request.Candidates = range batchesOf(shard) {
		batch, err := send[reranker.Result](ctx, a.replica, http.MethodPost, "/score", request)
		if err != nil {
			return err
		}
		if count := len(request.Candidates); len(batch.Scores) != count {
			return a.replica.wrap(fmt.Errorf("it gave %d scores for %d candidates", len(batch.Scores), count))
		}
		a.mixed = a.mixed || len(a.Scores) > 0 && batch.ModelID != a.ModelID
		a.Scores, a.ModelID = append(a.Scores, batch.Scores...), batch.ModelID
		a.Stats.Add(batch.Stats)
	}
	return nil
}

// call is the state of one fanOut. Only that function's goroutine changes it.
type call struct {
	replicas []*Replica
	request  reranker.Request

	results  chan *attempt
	finished chan struct{}
	running  []*attempt
	pending  []int // the indices of the candidates that have no score yet, ascending
	failures map[*Replica]error
}

// fanOut sends each candidate to the replica that it hashes to, and returns the attempts that succeeded.
// A failed shard is divided among the other replicas. So is a shard that is still running after half of ctx's time,
// and then the first reply counts. ctx must have a deadline.
func fanOut(ctx context.Context, replicas []*Replica, request reranker.Request) (succeeded []*attempt, _ error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	c := &call{
		replicas: replicas, request: request, results: make(chan *attempt), finished: make(chan struct{}),
		failures: map[*Replica]error{},
	}
	defer close(c.finished)
	for i := range request.Candidates {
		c.pending = append(c.pending, i)
	}
	deadline, _ := ctx.Deadline()
	halfTime := time.After(time.Until(deadline) / 2)

	c.start(ctx, c.pending, c.choose(nil), false)
	for len(c.pending) > 0 {
		select {
		case <-halfTime:
			c.hedge(ctx)
		case result := <-c.results:
			c.running = slices.DeleteFunc(c.running, func(a *attempt) bool { return a == result })
			if result.err == nil {
				result.replica.record(nil)
				succeeded = append(succeeded, result)
				c.pending = slices.DeleteFunc(c.pending, result.has)
			} else if !c.retry(ctx, result) {
				return nil, joinFailures(c.failures)
			}
		}
	}
	for _, overtaken := range c.running {
		if !overtaken.isRetry {
			overtaken.replica.record(errSlow)
		}
	}
	return succeeded, nil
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
			a.err = a.run(ctx, c.request)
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
		c.start(ctx, c.pending, others, true)
	}
}

// retry starts again the candidates that no attempt has any more. It returns false if the call cannot succeed.
func (c *call) retry(ctx context.Context, failed *attempt) bool {
	if ctx.Err() != nil {
		// The caller's deadline or cancellation does not count against the replica.
		c.failures[failed.replica] = failed.replica.wrap(ctx.Err())
		return false
	}
	if c.failures[failed.replica] == nil {
		c.failures[failed.replica] = failed.err
		failed.replica.record(failed.err)
	}
	lost := slices.Clone(c.pending)
	for _, a := range c.running {
		lost = slices.DeleteFunc(lost, a.has)
	}
	// A refused shard is retried only once, because more would multiply an overload.
	refused := errors.Is(failed.err, reranker.ErrBusy) || isClientError(failed.err)
	others := c.choose(nil)
	if len(others) == 0 || refused && failed.isRetry {
		return len(lost) == 0
	}
	c.start(ctx, lost, others, true)
	return true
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
