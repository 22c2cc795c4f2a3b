package module

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"match2/module/hook"
	"match2/schema"
)

// deadline is a time by which a rerank must end. The zero value means none.
type deadline struct {
	at     time.Time
	source string // for the error message
}

// capped returns the earlier of d and a deadline that is the given time from now.
func (d deadline) capped(timeout time.Duration, source string) deadline {
	if at := time.Now().Add(timeout); d.at.IsZero() || at.Before(d.at) {
		return deadline{at, source}
	}
	return d
}

// replyDeadline is early enough for Weaviate to deliver a reply, so that onFailure has time to act.
func replyDeadline(ctx context.Context, settings schema.Settings) (d deadline) {
	nineTenths := func(whole time.Duration) time.Duration { return whole - whole/10 }
	if server, overHTTP := ctx.Value(http.ServerContextKey).(*http.Server); overHTTP && server.WriteTimeout > 0 {
		left := nineTenths(server.WriteTimeout) - hook.SinceArrival(ctx)
		d = d.capped(left, fmt.Sprintf("Weaviate's --write-timeout is %s", server.WriteTimeout))
	}
	// A gRPC caller gets an error at its deadline anyway, so ending early helps only if there is a fallback.
	if at, hasDeadline := ctx.Deadline(); hasDeadline && settings.OnFailure == schema.KeepSearchOrder {
		d = d.capped(nineTenths(time.Until(at)), "the caller has set a deadline")
	}
	return d
}

// withDeadline runs one step of a rerank. The steps share the collection's timeoutMs, which excludes the search.
func (p *plan) withDeadline(ctx context.Context, step func(context.Context) error) error {
	d := p.replyDeadline
	if ms := p.settings.TimeoutMs; ms > 0 {
		left := time.Duration(ms)*time.Millisecond - p.waited
		d = d.capped(left, fmt.Sprintf(`the collection's "timeoutMs" is %d`, ms))
	}
	if d.at.IsZero() {
		return step(ctx)
	}
	limited, cancel := context.WithDeadline(ctx, d.at)
	defer cancel()
	err := step(limited)
	if err != nil && limited.Err() != nil && ctx.Err() == nil {
		return fmt.Errorf("scoring did not end in time (%s): %w", d.source, err)
	}
	return err
}

// await stops waiting when ctx ends, although loading a model or running a graph cannot be interrupted.
// work may outlive the query, so it must not touch the hits, which Weaviate keeps changing.
func await[Value any](ctx context.Context, work func() (Value, error)) (value Value, err error) {
	type outcome struct {
		value Value
		err   error
	}
	done := make(chan outcome, 1)
	go func() {
		var o outcome
		// No request handler recovers this goroutine.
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
