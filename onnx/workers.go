package onnx

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
)

// maxShortMisses is the most cache misses that a window may have at priorityShort.
const maxShortMisses = 8

// priority orders the kinds of work. A lower value is more urgent.
type priority int

const (
	priorityInteractive priority = iota // all that a cached query needs: its own encoding, and matching
	priorityShort                       // a few encodings
	priorityLong                        // many encodings, and models that read the query with each candidate
	priorityBackground                  // sweeps and shadows
	priorityLevels
)

// priorityFor returns the priority of encoding that many texts.
func priorityFor(misses int) priority {
	if misses > maxShortMisses {
		return priorityLong
	}
	return priorityShort
}

// orBackground returns p, or priorityBackground for background work.
func (p priority) orBackground(background bool) priority {
	if background {
		return priorityBackground
	}
	return p
}

// workers bounds the cores that inference takes. Each run of a graph has one thread, and cannot be interrupted.
// A run therefore does not wait for less urgent runs. It starts at once, and they share the cores until those end.
type workers struct {
	threads int
	// longRequests bounds the requests that hold many new encodings, which may not fit in the cache.
	longRequests *semaphore.Weighted
	// storeReaders bounds the requests that hold many encodings from the store.
	storeReaders *semaphore.Weighted
	// warmers bounds the encoding of all sweeps together, so that a query finds a core free.
	warmers *semaphore.Weighted

	mutex   sync.Mutex
	running [priorityLevels]int
	waiting [priorityLevels][]chan struct{} // oldest first; closed to start the run
}

func newWorkers(threads int) *workers {
	count := int64(threads)
	return &workers{
		threads:      threads,
		longRequests: semaphore.NewWeighted(count + 1),
		storeReaders: semaphore.NewWeighted(max(8, 2*count)),
		warmers:      semaphore.NewWeighted(max(1, count-1)),
	}
}

// each calls run for 0 to count-1, concurrently, and starts no more calls after an error or a cancellation.
// Few of the calls wait at a time, so a large request takes turns with the small ones of its priority.
func (w *workers) each(ctx context.Context, count int, level priority, run func(i int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	if level == priorityBackground {
		group.SetLimit(1)
	} else {
		group.SetLimit(w.threads)
	}
	for i := range count {
		group.Go(func() (err error) {
			if err := w.acquire(ctx, level); err != nil {
				return err
			}
			defer w.release(level)
			// A panic here would crash Weaviate.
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

func (w *workers) acquire(ctx context.Context, level priority) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	start := make(chan struct{})
	w.update(func() { w.waiting[level] = append(w.waiting[level], start) })
	select {
	case <-start:
		return nil
	case <-ctx.Done():
	}
	w.update(func() {
		if index := slices.Index(w.waiting[level], start); index >= 0 {
			w.waiting[level] = slices.Delete(w.waiting[level], index, index+1)
		} else {
			w.running[level]-- // It was started meanwhile.
		}
	})
	return ctx.Err()
}

func (w *workers) release(level priority) { w.update(func() { w.running[level]-- }) }

// update applies a change under the mutex, and then starts the runs that can start.
// A run needs a thread that no run of equal or higher priority is using.
// Every priority except background may always have one run, so that no client starves.
func (w *workers) update(apply func()) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	apply()
	free := w.threads
	for p := range priorityLevels {
		for len(w.waiting[p]) > 0 && (w.running[p] < free || w.running[p] == 0 && p != priorityBackground) {
			close(w.waiting[p][0])
			w.waiting[p] = w.waiting[p][1:]
			w.running[p]++
		}
		free -= w.running[p]
	}
}
