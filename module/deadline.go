package module

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"match2/module/hook"
	"match2/schema"
)

// limit is a time by which a rerank must end. The zero limit is none.
type limit struct {
	deadline time.Time
	source   string // for the message
}

// allowing returns the earlier of l and a limit that ends after the given time.
func (l limit) allowing(left time.Duration, source string) limit {
	if deadline := time.Now().Add(left); l.deadline.IsZero() || deadline.Before(l.deadline) {
		return limit{deadline, source}
	}
	return l
}

// replyLimit ends while Weaviate can still deliver a reply, so that onFailure has time to act.
func replyLimit(ctx context.Context, settings schema.Settings) (l limit) {
	mostOf := func(whole time.Duration) time.Duration { return whole - whole/10 }
	if server, overHTTP := ctx.Value(http.ServerContextKey).(*http.Server); overHTTP && server.WriteTimeout > 0 {
		left := mostOf(server.WriteTimeout) - hook.SinceArrival(ctx)
		l = l.allowing(left, fmt.Sprintf("Weaviate's --write-timeout is %s", server.WriteTimeout))
	}
	// A gRPC caller gets an error at its deadline anyway, so only a fallback is worth ending early for.
	if deadline, limited := ctx.Deadline(); limited && settings.OnFailure == schema.KeepSearchOrder {
		l = l.allowing(mostOf(time.Until(deadline)), "the caller has set a deadline")
	}
	return l
}

// inTime runs one of a query's waits. They share the collection's timeoutMs, which the search itself does not use up.
func (p *plan) inTime(ctx context.Context, wait func(context.Context) error) error {
	l := p.replyBy
	if ms := p.settings.TimeoutMs; ms > 0 {
		l = l.allowing(time.Duration(ms)*time.Millisecond-p.waited, fmt.Sprintf(`the collection's "timeoutMs" is %d`, ms))
	}
	if l.deadline.IsZero() {
		return wait(ctx)
	}
	limited, cancel := context.WithDeadline(ctx, l.deadline)
	defer cancel()
	err := wait(limited)
	if err != nil && limited.Err() != nil && ctx.Err() == nil {
		return fmt.Errorf("scoring did not end in time (%s): %w", l.source, err)
	}
	return err
}

// await stops waiting when ctx ends, though loading a model or a graph's run cannot be broken off.
// work may outlive the query, so it must not touch the hits, which Weaviate goes on changing.
func await[Value any](ctx context.Context, work func() (Value, error)) (value Value, err error) {
	type outcome struct {
		value Value
		err   error
	}
	done := make(chan outcome, 1)
	go func() {
		var o outcome
		// No request's recovery covers this goroutine.
		defer func() {
			if cause := recover(); cause != nil {
				o.err = fmt.Errorf("the scorer failed: %v", cause)
			}
			done <- o
		}()
		o.value, o.err = work()
	}()
	select {
	case o := <-done:
		return o.value, o.err
	case <-ctx.Done():
		return value, ctx.Err()
	}
}
