package onnx

import (
	"cmp"
	"container/list"
	"context"
	"fmt"
	"slices"
	"sync"

	"match2/onnx/internal/tokenizer"
)

// priority is a class of requests, by their amount of work. Less work has a lower value, and goes first.
type priority int

// priorityTokens are the most tokens to encode in each class but the last: a title, one candidate, and a ticket.
var priorityTokens = [...]int{64, 256, 1024}

const (
	priorityLong       = priority(len(priorityTokens))
	priorityBackground = priorityLong + 1 // sweeps and shadows

	// lookAhead is how many waiting tasks are considered for a batch.
	lookAhead = 1024
)

func priorityFor(tokens int, background bool) priority {
	if background {
		return priorityBackground
	}
	class, _ := slices.BinarySearch(priorityTokens[:], tokens)
	return priority(class)
}

// batcher is an encoder, as the queue sees it.
type batcher interface {
	// fits reports whether so many texts, of lengths in that range, may share a run.
	fits(texts, shortest, longest int) bool
	// onGPU is true of an encoder that makes one run at a time, so that all that arrives meanwhile shares the next.
	onGPU() bool
	encode(sequences []tokenizer.Sequence) ([]values, error)
}

// task is a text for an encoder, or without an encoder, any work for one thread.
type task struct {
	encoder  batcher
	sequence tokenizer.Sequence
	// key, unless it is zero, is held by one running task at a time. The next one can then find its result cached.
	key    cacheKey
	cached func() bool
	// finish gets the text's own row of the encoder's outputs.
	finish func(outputs values) error

	group *group
	place *list.Element // while it waits
}

// group is the tasks that a request submitted together.
type group struct {
	unfinished sync.WaitGroup
	cancel     context.CancelFunc
	err        error // the first; guarded by the queue's mutex
}

// queue runs the tasks of all requests on a bounded number of threads, and batches the texts of each encoder.
// A run has one thread, and cannot be interrupted. It therefore does not wait for runs of a later class.
// It starts at once, and they share the cores until those end.
type queue struct {
	threads int

	mutex   sync.Mutex
	waiting [priorityBackground + 1]list.List // oldest first
	running [priorityBackground + 1]int
	held    map[any]bool // the keys and the GPU encoders of the running tasks
}

func newQueue(threads int) *queue { return &queue{threads: threads, held: map[any]bool{}} }

// submit returns a function that waits for the tasks, which the caller must call.
// After an error or a cancellation no more of them start.
func (q *queue) submit(ctx context.Context, class priority, tasks ...*task) (wait func() error) {
	if err := ctx.Err(); err != nil || len(tasks) == 0 {
		return func() error { return err }
	}
	ctx, cancel := context.WithCancel(ctx)
	g := &group{cancel: cancel}
	g.unfinished.Add(len(tasks))
	// Texts of similar length are then neighbours, and the last runs to end are short.
	slices.SortStableFunc(tasks, func(a, b *task) int { return cmp.Compare(len(b.sequence.IDs), len(a.sequence.IDs)) })
	q.update(func() {
		for _, t := range tasks {
			t.group, t.place = g, q.waiting[class].PushBack(t)
		}
	})
	stop := context.AfterFunc(ctx, func() {
		q.update(func() {
			for _, t := range tasks {
				if t.place != nil {
					q.remove(class, t)
					t.end(ctx.Err())
				}
			}
		})
	})
	return func() error {
		g.unfinished.Wait()
		stop()
		cancel()
		return g.err
	}
}

// each calls run for 0 to count-1, concurrently.
func (q *queue) each(ctx context.Context, class priority, count int, run func(i int) error) error {
	tasks := make([]*task, count)
	for i := range tasks {
		tasks[i] = &task{finish: func(values) error { return run(i) }}
	}
	return q.submit(ctx, class, tasks...)()
}

// update applies a change under the mutex, and then starts the runs that can start.
// A run needs a thread that no run of its class or an earlier one is using. But each class may always have one run,
// so that no client starves. The background may not, and it leaves a core free for the next query.
func (q *queue) update(change func()) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	change()
	free := q.threads
	for class := range priorityBackground + 1 {
		allowed := max(free, 1)
		if class == priorityBackground {
			allowed = min(free, max(q.threads-1, 1))
		}
		for q.running[class] < allowed {
			batch := q.nextBatch(class)
			if batch == nil {
				break
			}
			q.running[class]++
			go q.run(class, batch)
		}
		free -= q.running[class]
	}
}

// nextBatch takes the oldest task that can start, and those that fit in its batch.
func (q *queue) nextBatch(class priority) (batch []*task) {
	var shortest, longest int
	place := q.waiting[class].Front()
	for seen := 0; place != nil && seen < lookAhead; seen++ {
		t, _ := place.Value.(*task)
		place = place.Next()
		length := len(t.sequence.IDs)
		if batch == nil {
			shortest, longest = length, length
		} else if t.encoder != batch[0].encoder ||
			!t.encoder.fits(len(batch)+1, min(shortest, length), max(longest, length)) {
			continue
		}
		if q.held[t.key] || q.held[t.encoder] {
			continue
		}
		q.remove(class, t)
		if batch = append(batch, t); t.encoder == nil {
			return batch
		}
		shortest, longest = min(shortest, length), max(longest, length)
		if t.key != (cacheKey{}) {
			q.held[t.key] = true
		}
	}
	if batch != nil && batch[0].encoder.onGPU() {
		q.held[batch[0].encoder] = true
	}
	return batch
}

func (q *queue) remove(class priority, t *task) {
	q.waiting[class].Remove(t.place)
	t.place = nil
}

func (q *queue) run(class priority, batch []*task) {
	err := runBatch(batch)
	q.update(func() {
		q.running[class]--
		for _, t := range batch {
			delete(q.held, t.key)
			delete(q.held, t.encoder)
			t.end(err)
		}
	})
}

// end is called under the queue's mutex.
func (t *task) end(err error) {
	if g := t.group; err != nil && g.err == nil {
		g.err = err
		g.cancel()
	}
	t.group.unfinished.Done()
}

func runBatch(batch []*task) (err error) {
	defer recoverInto(&err)
	if batch[0].encoder == nil {
		return batch[0].finish(nil)
	}
	var uncached []*task
	var sequences []tokenizer.Sequence
	for _, t := range batch {
		if t.cached == nil || !t.cached() {
			uncached, sequences = append(uncached, t), append(sequences, t.sequence)
		}
	}
	if uncached == nil {
		return nil
	}
	rows, err := batch[0].encoder.encode(sequences)
	for i := 0; err == nil && i < len(rows); i++ {
		err = uncached[i].finish(rows[i])
	}
	return err
}

// recoverInto is deferred on goroutines that no request handler recovers, where a panic would crash Weaviate.
func recoverInto(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the model failed: %v", cause)
	}
}
