package onnx

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
)

const idlePoll = 2 * time.Millisecond

// workers bounds the cores that inference takes. Each run of a graph has one thread and is short,
// and slots go to whoever waited longest, so a large request shares the machine with small ones.
type workers struct {
	threads int
	slots   *semaphore.Weighted
	// turns bounds the requests that hold many new encodings, which the cache may not have room for.
	turns *semaphore.Weighted
	// warmers bounds the warming of all callers together, so that a query finds a thread free.
	warmers *semaphore.Weighted
}

func newWorkers(threads int) *workers {
	count := int64(threads)
	return &workers{threads, semaphore.NewWeighted(count), semaphore.NewWeighted(count + 1), semaphore.NewWeighted(max(1, count-1))}
}

// each calls run for 0 to count-1, and starts no more calls after an error or a cancellation.
func (w *workers) each(ctx context.Context, count int, background bool, run func(i int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	if background {
		group.SetLimit(1)
	} else {
		group.SetLimit(w.threads)
	}
	for i := range count {
		group.Go(func() (err error) {
			if err := w.acquire(ctx, background); err != nil {
				return err
			}
			defer w.slots.Release(1)
			// A panic here would end the database that hosts us.
			defer func() {
				if cause := recover(); cause != nil {
					err = fmt.Errorf("scoring failed: %v", cause)
				}
			}()
			return run(i)
		})
	}
	return group.Wait()
}

func (w *workers) acquire(ctx context.Context, background bool) error {
	if !background {
		return w.slots.Acquire(ctx, 1)
	}
	// Background work never joins the queue, so it gets only a slot that nobody is waiting for.
	for ctx.Err() == nil {
		if w.slots.TryAcquire(1) {
			return nil
		}
		time.Sleep(idlePoll)
	}
	return ctx.Err()
}
