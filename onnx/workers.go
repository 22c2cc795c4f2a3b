package onnx

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
)

// fewMisses is how many encodings a window may lack and still count as short work.
const fewMisses = 8

// lane is a kind of work. The more urgent come first.
type lane int

const (
	promptLane lane = iota // all that a cached query needs: its own encoding, and matching
	shortLane              // a few encodings
	longLane               // many encodings, and models that read the query with each candidate
	idleLane               // warming and shadows
	lanes
)

// laneFor is the lane for making a number of encodings.
func laneFor(misses int) lane {
	if misses > fewMisses {
		return longLane
	}
	return shortLane
}

// orIdle is the lane itself, unless the work is for the background.
func (l lane) orIdle(background bool) lane {
	if background {
		return idleLane
	}
	return l
}

// workers bounds the cores that inference takes. Each run of a graph has one thread, and cannot be interrupted.
// So a run does not wait for those of less urgent lanes: it starts beside them, and the system shares out the cores until they end.
type workers struct {
	threads int
	// turns bounds the requests that hold many new encodings, which the cache may not have room for.
	turns *semaphore.Weighted
	// warmers bounds the warming of all callers together, so that a query finds a core free.
	warmers *semaphore.Weighted

	mutex   sync.Mutex
	running [lanes]int
	waiting [lanes][]chan struct{} // oldest first; closed to start the run
}

func newWorkers(threads int) *workers {
	count := int64(threads)
	return &workers{threads: threads, turns: semaphore.NewWeighted(count + 1), warmers: semaphore.NewWeighted(max(1, count-1))}
}

// each calls run for 0 to count-1, side by side, and starts no more calls after an error or a cancellation.
// Few of the calls wait at a time, so a large request takes turns with the small ones of its lane.
func (w *workers) each(ctx context.Context, count int, in lane, run func(i int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	if in == idleLane {
		group.SetLimit(1)
	} else {
		group.SetLimit(w.threads)
	}
	for i := range count {
		group.Go(func() (err error) {
			if err := w.acquire(ctx, in); err != nil {
				return err
			}
			defer w.release(in)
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

func (w *workers) acquire(ctx context.Context, in lane) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	start := make(chan struct{})
	w.change(func() { w.waiting[in] = append(w.waiting[in], start) })
	select {
	case <-start:
		return nil
	case <-ctx.Done():
	}
	w.change(func() {
		if place := slices.Index(w.waiting[in], start); place >= 0 {
			w.waiting[in] = slices.Delete(w.waiting[in], place, place+1)
		} else {
			w.running[in]-- // It was started meanwhile.
		}
	})
	return ctx.Err()
}

func (w *workers) release(in lane) { w.change(func() { w.running[in]-- }) }

// change makes a change under the mutex, and then starts the runs that may start. A run needs a thread that neither its
// own lane nor a more urgent one is using. But a query's lane may always have one run, so that no client starves.
func (w *workers) change(apply func()) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	apply()
	free := w.threads
	for l := range lanes {
		for len(w.waiting[l]) > 0 && (w.running[l] < free || w.running[l] == 0 && l != idleLane) {
			close(w.waiting[l][0])
			w.waiting[l] = w.waiting[l][1:]
			w.running[l]++
		}
		free -= w.running[l]
	}
}
