package onnx

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

// runsOf returns how long count runs of the given length take at a priority, by the test's clock.
func runsOf(ctx context.Context, w *workers, level priority, count int, length time.Duration) (time.Duration, error) {
	started := time.Now()
	err := w.each(ctx, count, level, func(int) error { time.Sleep(length); return nil })
	return time.Since(started), err
}

// flood keeps a priority full from 16 connections, until the test ends.
func flood(t *testing.T, w *workers, level priority) {
	for range 16 {
		go func() { _, _ = runsOf(t.Context(), w, level, 1000, time.Second) }()
	}
	synctest.Wait()
	t.Cleanup(func() { time.Sleep(time.Second) })
}

func TestUrgentWorkWaitsForNoLowerPriority(t *testing.T) {
	for urgent := range priorityBackground {
		synctest.Test(t, func(t *testing.T) {
			w := newWorkers(2)
			for other := priorityBackground; other > urgent; other-- {
				flood(t, w, other)
			}
			took, err := runsOf(t.Context(), w, urgent, 4, time.Millisecond)
			assert.NoError(t, err)
			assert.Equal(t, 2*time.Millisecond, took, "priority %d has both threads at once", urgent)
		})
	}
}

func TestUnderUrgentWorkAQueryKeepsOneThreadAndTheBackgroundNone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorkers(2)
		flood(t, w, priorityInteractive)
		for _, level := range []priority{priorityShort, priorityLong} {
			took, err := runsOf(t.Context(), w, level, 4, time.Millisecond)
			assert.NoError(t, err)
			assert.Equal(t, 4*time.Millisecond, took)
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		_, err := runsOf(ctx, w, priorityBackground, 1, 0)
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
			go func() { _, _ = runsOf(ctx, w, priority(i)%priorityLevels, 100, time.Second) }()
		}
		assert.ErrorContains(t, w.each(t.Context(), 1, priorityInteractive, func(int) error { panic("no memory") }), "no memory")
		time.Sleep(time.Minute)
		w.update(func() {
			assert.Zero(t, w.running)
			for _, waiting := range w.waiting {
				assert.Empty(t, waiting)
			}
		})
	})
}
