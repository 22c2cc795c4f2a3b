package reranker

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	// defaultDeadline keeps a hung replica from holding a call that has no deadline of its own.
	defaultDeadline = 2 * time.Minute
	// While a request waits, its replica is asked after each probeEvery whether it is alive, and has probeTime to answer.
	probeEvery = time.Second
	probeTime  = 2 * time.Second
)

var (
	// errOvertaken ends the attempt that is still running when the other has answered.
	errOvertaken = errors.New("another replica answered first")
	errHung      = fmt.Errorf("it did not answer in time: %w", context.DeadlineExceeded)
)

// withDefaultDeadline allows a number of default deadlines, unless the caller has set one.
func withDefaultDeadline(ctx context.Context, count int) (context.Context, context.CancelFunc) {
	if _, limited := ctx.Deadline(); limited {
		return ctx, func() {}
	}
	return context.WithTimeoutCause(ctx, time.Duration(count)*defaultDeadline, errHung)
}

// errand is work on a number of items, each of which belongs to the replica that its key hashes to.
type errand[Reply any] struct {
	*pool
	keys []string
	// do has one replica do the items at some places.
	do func(ctx context.Context, r *replica, places []int) ([]Reply, error)
}

// run does all items, and returns the replies in no order. ctx must have a deadline.
func (e errand[Reply]) run(ctx context.Context) ([]Reply, error) {
	return e.spread(ctx, placesOf(e.keys), nil)
}

func placesOf(keys []string) []int {
	places := make([]int, len(keys))
	for i := range places {
		places[i] = i
	}
	return places
}

// spread divides places among the replicas that have not been tried for them, and asks those side by side.
func (e errand[Reply]) spread(ctx context.Context, places []int, tried []*replica) (replies []Reply, err error) {
	replicas, _ := e.choices(tried)
	var mutex sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	for r, share := range divide(replicas, e.keys, places) {
		group.Go(func() error {
			own, err := e.ask(ctx, r, share, tried)
			mutex.Lock()
			defer mutex.Unlock()
			replies = append(replies, own...)
			return err
		})
	}
	err = group.Wait()
	return replies, err
}

// ask gives a share to its replica. If that one fails, or has used half of ctx's time, the share is divided among the
// others, as it would be without that replica. The first good outcome counts.
func (e errand[Reply]) ask(ctx context.Context, r *replica, share []int, tried []*replica) ([]Reply, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(errOvertaken)
	type outcome struct {
		replies []Reply
		err     error
		broken  bool
	}
	outcomes, first := make(chan outcome, 2), len(tried) == 0
	tried = append(slices.Clone(tried), r)
	others, _ := e.choices(tried)
	mayRetry := len(others) > 0

	e.take(r)
	go func() {
		replies, err := e.do(ctx, r, share)
		conduct := conductOf(err, context.Cause(ctx), first)
		e.release(r, conduct)
		outcomes <- outcome{replies, err, conduct == failed}
	}()
	var slow <-chan time.Time
	if deadline, _ := ctx.Deadline(); first {
		slow = time.After(time.Until(deadline) / 2)
	}
	gone := make(chan struct{}, 1)
	if mayRetry {
		go e.watch(ctx, r, gone)
	}

	var failures []error
	for running := 1; running > 0; {
		broken := false
		select {
		case <-slow:
		case <-gone:
			broken = true
		case o := <-outcomes:
			if o.err == nil {
				return o.replies, nil
			}
			running, failures, broken = running-1, append(failures, o.err), o.broken
		}
		// Asking on and on would multiply an overload. But a broken replica now rests, so few requests ever meet it.
		if _, healthy := e.choices(tried); mayRetry && ctx.Err() == nil && (first || broken && healthy) {
			go func() {
				replies, err := e.spread(ctx, share, tried)
				outcomes <- outcome{replies: replies, err: err}
			}()
			running, mayRetry = running+1, false
		}
	}
	return nil, joinFailures(failures)
}

// watch tells a replica that is gone without a word, as when its machine has lost power, from one that has much to do.
func (p *pool) watch(ctx context.Context, r *replica, gone chan<- struct{}) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(probeEvery):
		}
		probe, cancel := context.WithTimeoutCause(ctx, probeTime, errHung)
		_ = p.send(probe, r, http.MethodGet, "/.well-known/live", nil, nil) // Any answer is a sign of life.
		silent := errors.Is(context.Cause(probe), errHung)
		cancel()
		if silent {
			p.take(r)
			p.release(r, failed)
			gone <- struct{}{}
			return
		}
	}
}

// conductOf judges an attempt by its error, and by why its context had ended, if it had.
// Only a first attempt can miss, or one query would count against a replica once for each share.
func conductOf(err, ended error, first bool) conduct {
	switch {
	case err == nil || blamesRequest(err):
		return answered
	case first && (errors.Is(err, ErrBusy) || errors.Is(ended, errOvertaken)):
		return missed
	case ended == nil && !errors.Is(err, ErrBusy) || errors.Is(ended, errHung):
		return failed
	default:
		return blameless
	}
}

func blamesRequest(err error) bool {
	return errors.Is(err, ErrInvalid) || errors.Is(err, ErrUnknownModel)
}

// joinFailures blames the request only if every replica did. One that failed otherwise might have served it.
func joinFailures(failures []error) error {
	if slices.ContainsFunc(failures, func(err error) bool { return !blamesRequest(err) }) {
		for i, err := range failures {
			if blamesRequest(err) {
				failures[i] = errors.New(err.Error())
			}
		}
	}
	return errors.Join(failures...)
}
