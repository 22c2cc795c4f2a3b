package onnx

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

// runsOf returns how long count runs of the given length take in a lane, by the test's clock.
func runsOf(ctx context.Context, w *workers, in lane, count int, length time.Duration) (time.Duration, error) {
	started := time.Now()
	err := w.each(ctx, count, in, func(int) error { time.Sleep(length); return nil })
	return time.Since(started), err
}

// flood keeps a lane full from 16 connections, until the test ends.
func flood(t *testing.T, w *workers, in lane) {
	for range 16 {
		go func() { _, _ = runsOf(t.Context(), w, in, 1000, time.Second) }()
	}
	synctest.Wait()
	t.Cleanup(func() { time.Sleep(time.Second) })
}

func TestUrgentWorkWaitsForNoOtherLane(t *testing.T) {
	for urgent := range idleLane {
		synctest.Test(t, func(t *testing.T) {
			w := newWorkers(2)
			for other := idleLane; other > urgent; other-- {
				flood(t, w, other)
			}
			took, err := runsOf(t.Context(), w, urgent, 4, time.Millisecond)
			assert.NoError(t, err)
			assert.Equal(t, 2*time.Millisecond, took, "lane %d has both threads at once", urgent)
		})
	}
}

func TestUnderUrgentWorkAQueryKeepsOneThreadAndTheBackgroundNone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorkers(2)
		flood(t, w, promptLane)
		for _, in := range []lane{shortLane, longLane} {
			took, err := runsOf(t.Context(), w, in, 4, time.Millisecond)
			assert.NoError(t, err)
			assert.Equal(t, 4*time.Millisecond, took)
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		_, err := runsOf(ctx, w, idleLane, 1, 0)
		assert.ErrorIs(t, err, context.DeadlineExceeded)
	})
}

func TestCancelledAndPanickingRunsGiveTheirThreadsBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorkers(2)
		for i := range 50 {
			// Some deadlines pass just as a thread comes free.
			ctx, cancel := context.WithTimeout(t.Context(), time.Duration(i)*time.Second)
			defer cancel()
			go func() { _, _ = runsOf(ctx, w, lane(i)%lanes, 100, time.Second) }()
		}
		assert.ErrorContains(t, w.each(t.Context(), 1, promptLane, func(int) error { panic("no memory") }), "no memory")
		time.Sleep(time.Minute)
		w.change(func() {
			assert.Zero(t, w.running)
			for _, waiting := range w.waiting {
				assert.Empty(t, waiting)
			}
		})
	})
}
