package module

import (
	"context"
	"fmt"
	"time"
)

// firstHedge is far longer than a read from a healthy cluster takes.
const firstHedge = time.Second

type outcome[Value any] struct {
	value Value
	err   error
}

// start runs work in the background, and delivers its outcome unless another has come first.
func start[Value any](first chan<- outcome[Value], work func() (Value, error)) {
	go func() {
		var o outcome[Value]
		// No request handler recovers this goroutine.
		defer func() {
			if cause := recover(); cause != nil {
				o.err = fmt.Errorf("an internal error: %v", cause)
			}
			select {
			case first <- o:
			default:
			}
		}()
		o.value, o.err = work()
	}()
}

// await stops waiting when ctx ends, although loading a model or running a graph cannot be interrupted.
// work may outlive the query, so it must not touch the hits, which Weaviate keeps changing.
func await[Value any](ctx context.Context, work func() (Value, error)) (value Value, err error) {
	done := make(chan outcome[Value], 1)
	start(done, work)
	select {
	case o := <-done:
		return o.value, o.err
	case <-ctx.Done():
		return value, ctx.Err()
	}
}

// hedge is await for work that may hang. It starts the work again at doubling intervals, and takes the first outcome.
func hedge[Value any](
	ctx context.Context, work func(ctx context.Context, isRepeat bool) (Value, error),
) (value Value, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	first := make(chan outcome[Value], 1)
	for wait := firstHedge; ; wait *= 2 {
		start(first, func() (Value, error) { return work(ctx, wait > firstHedge) })
		select {
		case o := <-first:
			return o.value, o.err
		case <-ctx.Done():
			return value, ctx.Err()
		case <-time.After(wait):
		}
	}
}
