package onnx

import (
	"context"
	"errors"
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
	mutex sync.Mutex
	runs  [][]int
}

func (e *slowEncoder) encode(sequences []tokenizer.Sequence) ([]values, error) {
	time.Sleep(time.Second)
	var lengths []int
	for _, sequence := range sequences {
		lengths = append(lengths, len(sequence.IDs))
	}
	e.mutex.Lock()
	defer e.mutex.Unlock()
	e.runs = append(e.runs, lengths)
	return make([]values, len(sequences)), nil
}

func (e *slowEncoder) task(length int) *task {
	sequence := tokenizer.Sequence{IDs: make([]int64, length)}
	return &task{encoder: e, sequence: sequence, finish: func(values) error { return nil }}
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
	errMemory := errors.New("out of memory")
	firstIDs := func(inputs values) (values, error) {
		ids := inputs["input_ids"]
		if len(ids.int64s) > 2 {
			return nil, errMemory
		}
		first := tensor{shape: ids.shape[:1]}
		for row := range ids.shape[0] {
			first.floats = append(first.floats, float32(ids.int64s[row*ids.shape[1]]))
		}
		return values{"first": first}, nil
	}
	batch := []tokenizer.Sequence{{IDs: []int64{0, 9}}, {IDs: []int64{1}}, {IDs: []int64{2}}, {IDs: []int64{3}}}
	rows, err := inHalves(batch, firstIDs)
	require.NoError(t, err)
	require.Len(t, rows, len(batch))
	for i, row := range rows {
		assert.Equal(t, []float32{float32(i)}, row["first"].floats)
	}
	_, err = inHalves(append(batch, tokenizer.Sequence{IDs: []int64{4, 9, 9}}), firstIDs)
	assert.ErrorIs(t, err, errMemory, "one text is too long even alone")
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
		q.update(func() {
			assert.Zero(t, q.running)
			for class := range q.waiting {
				assert.Zero(t, q.waiting[class].Len())
			}
		})
	})
}
