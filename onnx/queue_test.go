package onnx

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/onnx/internal/tokenizer"
)

// runsOf returns how long count runs of the given length take in a class, by the test's clock.
func runsOf(ctx context.Context, q *queue, class priority, count int, length time.Duration) (time.Duration, error) {
	started := time.Now()
	err := q.each(ctx, class, count, func(int) error { time.Sleep(length); return nil })
	return time.Since(started), err
}

// flood keeps a class full from 16 connections, until the test ends.
func flood(t *testing.T, q *queue, class priority) {
	for range 16 {
		go func() { _, _ = runsOf(t.Context(), q, class, 100, time.Second) }()
	}
	synctest.Wait()
	t.Cleanup(func() { time.Sleep(time.Second) })
}

// slowEncoder batches as a real one does, takes a second for a run, and records the lengths in each.
type slowEncoder struct {
	network
	fault func(lengths []int) error // may be nil
	mutex sync.Mutex
	runs  [][]int
}

func (e *slowEncoder) encode(sequences []tokenizer.Sequence) ([]values, error) {
	time.Sleep(time.Second)
	var lengths []int
	var floats []float32
	for _, sequence := range sequences {
		lengths, floats = append(lengths, len(sequence.IDs)), append(floats, float32(len(sequence.IDs)))
	}
	if e.fault != nil {
		if err := e.fault(lengths); err != nil {
			return nil, err
		}
	}
	e.mutex.Lock()
	defer e.mutex.Unlock()
	e.runs = append(e.runs, lengths)
	return values{"length": {shape: shapeOf(len(lengths)), floats: floats}}.rows(len(lengths))
}

func (e *slowEncoder) task(length int) *task {
	sequence := tokenizer.Sequence{IDs: make([]int64, length)}
	return &task{encoder: e, sequence: sequence, finish: func(outputs values) error {
		if outputs["length"].floats[0] != float32(length) {
			return errors.New("the outputs are another text's")
		}
		return nil
	}}
}

func slowGPU() *slowEncoder {
	return &slowEncoder{network: network{networkKey: networkKey{device: device{cuda: true}}}}
}

// inOwnRequests submits the tasks in order, all before the first run ends, and waits for them.
func inOwnRequests(t *testing.T, q *queue, tasks ...*task) {
	var pending []func() error
	for _, task := range tasks {
		pending = append(pending, q.submit(t.Context(), 0, task))
	}
	for _, wait := range pending {
		require.NoError(t, wait())
	}
}

func TestWaitingTextsOfAllRequestsShareRuns(t *testing.T) {
	for name, c := range map[string]struct {
		key     networkKey
		threads int
		runs    [][]int
	}{
		"a CPU pads nothing": {networkKey{}, 1, [][]int{{9}, {50, 50}, {9, 9}, {50}, {10}}},
		"an old int8 graph":  {networkKey{runsAlone: true}, 1, [][]int{{9}, {50}, {9}, {50}, {50}, {10}, {9}}},
		"a GPU":              {networkKey{device: device{cuda: true}}, 8, [][]int{{9}, {50, 9, 50, 50, 10, 9}}},
	} {
		synctest.Test(t, func(t *testing.T) {
			e := &slowEncoder{network: network{networkKey: c.key}}
			var tasks []*task
			for _, length := range []int{9, 50, 9, 50, 50, 10, 9} {
				tasks = append(tasks, e.task(length))
			}
			inOwnRequests(t, newQueue(c.threads), tasks...)
			assert.Equal(t, c.runs, e.runs, name)
		})
	}
}

func TestATextThatIsBeingEncodedIsWaitedFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e, cached := new(slowEncoder), false
		tasks := []*task{e.task(5), e.task(5), e.task(5)}
		for _, task := range tasks {
			task.key, task.cached = cacheKey{1}, func() bool { return cached }
			task.finish = func(values) error { cached = true; return nil }
		}
		inOwnRequests(t, newQueue(4), tasks...)
		assert.Equal(t, [][]int{{5}}, e.runs)
	})
}

func TestACancelledRequestLeavesTheOthersInItsBatch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q, e := newQueue(1), new(slowEncoder)
		ctx, cancel := context.WithCancel(t.Context())
		first := q.submit(t.Context(), 0, e.task(1))
		cancelled, other := q.submit(ctx, 0, e.task(5), e.task(2)), q.submit(t.Context(), 0, e.task(5))
		require.NoError(t, first())
		cancel()
		require.ErrorIs(t, cancelled(), context.Canceled)
		require.NoError(t, other())
		assert.Equal(t, [][]int{{1}, {5, 5}}, e.runs)
	})
}

func TestABatchThatRunsOutOfMemoryIsRetriedInHalves(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e := slowGPU()
		e.fault = func(lengths []int) error {
			if len(lengths) > 2 {
				return errors.New("out of memory")
			}
			return nil
		}
		inOwnRequests(t, newQueue(1), e.task(1), e.task(2), e.task(3), e.task(4), e.task(5), e.task(6))
		assert.Equal(t, [][]int{{1}, {2, 3}, {4}, {5, 6}}, e.runs)
	})
}

func TestAFaultInOneTextFailsNoOtherRequestInItsBatch(t *testing.T) {
	const spoiled = 7
	errText := errors.New("this text is at fault")
	for name, fault := range map[string]func() error{
		"an error": func() error { return errText },
		"a panic":  func() error { panic(errText) },
	} {
		for _, inEncoder := range []bool{true, false} {
			synctest.Test(t, func(t *testing.T) {
				q, e := newQueue(1), slowGPU()
				faulty := e.task(spoiled)
				if inEncoder {
					e.fault = func(lengths []int) error {
						if slices.Contains(lengths, spoiled) {
							return fault()
						}
						return nil
					}
				} else {
					faulty.finish = func(values) error { return fault() }
				}
				first, before := q.submit(t.Context(), 0, e.task(1)), q.submit(t.Context(), 0, e.task(2))
				failing, after := q.submit(t.Context(), 0, faulty), q.submit(t.Context(), 0, e.task(3))
				assert.NoError(t, errors.Join(first(), before(), after()), name)
				assert.ErrorContains(t, failing(), errText.Error(), name)
			})
		}
	}
}

func TestNoTaskOfARequestStartsAfterItsError(t *testing.T) {
	errFirst, started := errors.New("the first task failed"), 0
	err := newQueue(1).each(t.Context(), 0, 10, func(int) error { started++; return errFirst })
	assert.ErrorIs(t, err, errFirst)
	assert.Equal(t, 1, started)
}

func TestTheClassesTakeTurnsOnAGPU(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q, e := newQueue(8), slowGPU()
		var pending []func() error
		for class := range priorityBackground + 1 {
			length := gpuBatchTokens - int(class) // so that each fills a run
			pending = append(pending, q.submit(t.Context(), class, e.task(length), e.task(length)))
		}
		for _, wait := range pending {
			require.NoError(t, wait())
		}
		var classes []int
		for _, lengths := range e.runs {
			classes = append(classes, gpuBatchTokens-lengths[0])
		}
		assert.Equal(t, []int{0, 1, 2, 3, 0, 1, 2, 3, 4, 4}, classes)
	})
}

func TestATitleAFewMissesATicketAndAnUncachedListHaveClassesOfTheirOwn(t *testing.T) {
	for class, tokens := range []int{40, 160, 520, 8000} {
		assert.Equal(t, priority(class), priorityFor(tokens, false))
		assert.Equal(t, priorityBackground, priorityFor(tokens, true))
	}
}

func TestWorkWaitsForNoLaterClass(t *testing.T) {
	for urgent := range priorityBackground {
		synctest.Test(t, func(t *testing.T) {
			q := newQueue(2)
			for other := priorityBackground; other > urgent; other-- {
				flood(t, q, other)
			}
			took, err := runsOf(t.Context(), q, urgent, 4, time.Millisecond)
			assert.NoError(t, err)
			assert.Equal(t, 2*time.Millisecond, took, "class %d has both threads at once", urgent)
		})
	}
}

func TestUnderUrgentWorkAQueryKeepsOneThreadAndTheBackgroundNone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := newQueue(2)
		took, err := runsOf(t.Context(), q, priorityBackground, 4, time.Millisecond)
		assert.NoError(t, err)
		assert.Equal(t, 4*time.Millisecond, took, "the background leaves a thread free")
		flood(t, q, 0)
		for class := priority(1); class < priorityBackground; class++ {
			took, err := runsOf(t.Context(), q, class, 4, time.Millisecond)
			assert.NoError(t, err)
			assert.Equal(t, 4*time.Millisecond, took)
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		_, err = runsOf(ctx, q, priorityBackground, 1, 0)
		assert.ErrorIs(t, err, context.DeadlineExceeded)
	})
}

func TestCancelledAndPanickingRunsGiveTheirThreadsBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := newQueue(2)
		for i := range 50 {
			// Some deadlines pass just as a thread comes free.
			ctx, cancel := context.WithTimeout(t.Context(), time.Duration(i)*time.Second)
			defer cancel()
			go func() { _, _ = runsOf(ctx, q, priority(i)%(priorityBackground+1), 100, time.Second) }()
		}
		assert.ErrorContains(t, q.each(t.Context(), 0, 1, func(int) error { panic("no memory") }), "no memory")
		time.Sleep(time.Minute)
		q.update(0, func() {
			assert.Zero(t, q.running)
			for class := range q.waiting {
				assert.Zero(t, q.waiting[class].Len())
			}
		})
	})
}
