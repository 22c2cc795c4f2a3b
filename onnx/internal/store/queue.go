package store

import "sync"

const (
	// QueueBytes bounds the values that wait to be written.
	QueueBytes = 32 << 20
	// queuedOverhead covers an entry's place in the map and the list.
	queuedOverhead = 200
)

type entry struct {
	key   Key
	value []byte
}

// queue holds values from their Put until the index has them, so that they can be read meanwhile.
type queue struct {
	arrived, urgent chan struct{}

	mutex   sync.Mutex
	values  map[Key][]byte
	bytes   int
	waiting []entry
	flushes []chan struct{}
}

func newQueue() *queue {
	return &queue{arrived: make(chan struct{}, 1), urgent: make(chan struct{}, 1), values: map[Key][]byte{}}
}

func signal(to chan struct{}) {
	select {
	case to <- struct{}{}:
	default:
	}
}

func (q *queue) get(key Key) ([]byte, bool) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	value, queued := q.values[key]
	return value, queued
}

func (q *queue) add(key Key, value []byte) bool {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if _, queued := q.values[key]; queued {
		return true
	}
	if q.bytes+len(value)+queuedOverhead > QueueBytes {
		return false
	}
	q.values[key], q.waiting = value, append(q.waiting, entry{key, value})
	if q.bytes += len(value) + queuedOverhead; q.bytes > QueueBytes/4 {
		signal(q.urgent)
	}
	signal(q.arrived)
	return true
}

// flushed returns a channel that is closed once all that is queued now has left.
func (q *queue) flushed() <-chan struct{} {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	done := make(chan struct{})
	if len(q.values) == 0 {
		close(done)
		return done
	}
	q.flushes = append(q.flushes, done)
	signal(q.urgent)
	signal(q.arrived)
	return done
}

// drain hands all that waits to write, and then lets go of it. Only one goroutine may call it.
func (q *queue) drain(write func([]entry)) {
	q.mutex.Lock()
	entries, flushes := q.waiting, q.flushes
	q.waiting, q.flushes = nil, nil
	q.mutex.Unlock()

	write(entries)

	q.mutex.Lock()
	defer q.mutex.Unlock()
	for _, e := range entries {
		delete(q.values, e.key)
		q.bytes -= len(e.value) + queuedOverhead
	}
	for _, done := range flushes {
		close(done)
	}
}
