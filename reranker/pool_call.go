package reranker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"
)

// defaultDeadline keeps a hung replica from holding a call that has no deadline of its own.
const defaultDeadline = 2 * time.Minute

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

// call asks one replica, and a second if the first fails or has used half of ctx's time. The first good reply counts.
func call[Reply any](ctx context.Context, p *pool, method, path string, body any) (reply Reply, err error) {
	var content []byte
	if body != nil {
		if content, err = json.Marshal(body); err != nil {
			return reply, err
		}
	}
	ctx, cancel := withDefaultDeadline(ctx, 1)
	defer cancel()
	deadline, _ := ctx.Deadline()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(errOvertaken)

	type outcome struct {
		reply Reply
		err   error
	}
	outcomes := make(chan outcome, 2)
	attempt := func(r *replica, first bool) {
		var o outcome
		o.err = p.send(ctx, r, method, path, content, &o.reply)
		p.release(r, conductOf(o.err, context.Cause(ctx), first))
		outcomes <- o
	}
	first := p.take(nil)
	go attempt(first, true)
	running, mayRetry := 1, len(p.replicas) > 1
	slow := time.After(time.Until(deadline) / 2)
	var failures []error
	for running > 0 {
		select {
		case <-slow:
		case o := <-outcomes:
			if o.err == nil {
				return o.reply, nil
			}
			running, failures = running-1, append(failures, o.err)
		}
		if mayRetry && ctx.Err() == nil {
			go attempt(p.take(first), false)
			running, mayRetry = running+1, false
		}
	}
	return reply, joinFailures(failures)
}

// conductOf judges an attempt by its error, and by why its context had ended, if it had.
func conductOf(err, ended error, first bool) conduct {
	switch {
	case err == nil || blamesRequest(err):
		return answered
	case errors.Is(err, ErrBusy) || first && errors.Is(ended, errOvertaken):
		return missed
	case ended == nil || errors.Is(ended, errHung):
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
