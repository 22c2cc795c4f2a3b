package onnx

import (
	"cmp"
	"container/list"
	"context"
	"slices"
	"sync"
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

// group is the tasks that a request submitted together. The queue's mutex guards it.
type group struct {
	class      priority
	tasks      []*task
	unfinished sync.WaitGroup
	err        error // the first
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
	g := &group{class: class, tasks: tasks}
	g.unfinished.Add(len(tasks))
	// Texts of similar length are then neighbours, and the last runs to end are short.
	slices.SortStableFunc(tasks, func(a, b *task) int { return cmp.Compare(len(b.sequence.IDs), len(a.sequence.IDs)) })
	q.update(class, func() {
		for _, t := range tasks {
			t.group, t.place = g, q.waiting[class].PushBack(t)
		}
	})
	stop := context.AfterFunc(ctx, func() { q.update(class, func() { q.dropWaiting(g, ctx.Err()) }) })
	return func() error {
		g.unfinished.Wait()
		stop()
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

// update applies a change to a class under the mutex, and then starts the runs that can start.
// The other classes are asked first, so that they take turns on a GPU. The background is always last.
func (q *queue) update(changed priority, change func()) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	change()
	for i := range priorityBackground {
		q.startRuns((min(changed, priorityLong) + 1 + i) % priorityBackground)
	}
	q.startRuns(priorityBackground)
}

// startRuns gives a class the threads that no earlier one is using. But each class may always have one run,
// so that no client starves. The background may not, and it leaves a core free for the next query.
func (q *queue) startRuns(class priority) {
	free := q.threads
	for _, runs := range q.running[:class] {
		free -= runs
	}
	allowed := max(free, 1)
	if class == priorityBackground {
		allowed = min(free, max(q.threads-1, 1))
	}
	for q.running[class] < allowed {
		batch := q.nextBatch(class)
		if batch == nil {
			return
		}
		q.running[class]++
		go q.run(class, batch)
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
		q.remove(t)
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

func (q *queue) remove(t *task) {
	q.waiting[t.group.class].Remove(t.place)
	t.place = nil
}

// dropWaiting fails a group, unless all its tasks have started.
func (q *queue) dropWaiting(g *group, cause error) {
	for _, t := range g.tasks {
		if t.place != nil {
			q.remove(t)
			g.err = cmp.Or(g.err, cause)
			g.unfinished.Done()
		}
	}
}

func (q *queue) run(class priority, batch []*task) {
	runBatch(batch)
	q.update(class, func() {
		q.running[class]--
		for _, t := range batch {
			delete(q.held, t.key)
			delete(q.held, t.encoder)
			if g := t.group; t.err != nil && g.err == nil {
				g.err = t.err
				q.dropWaiting(g, t.err)
			}
			t.group.unfinished.Done()
		}
	})
}
