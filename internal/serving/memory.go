package serving

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	// Small and large bodies have separate limits, so that a few large ones cannot lock queries out.
	smallBodyBytes   = 1 << 20
	smallMemoryBytes = 80 << 20
	largeMemoryBytes = 48 << 20
	// When a small body finds no memory, transfers that have taken longer than slowTransfer are aborted.
	// The body then waits up to releaseTimeout for their memory.
	slowTransfer   = 250 * time.Millisecond
	releaseTimeout = 100 * time.Millisecond
)

// bodyMemory bounds the bytes that the bodies of all requests in flight hold.
type bodyMemory struct {
	small, large *semaphore.Weighted

	mutex     sync.Mutex
	transfers map[*transfer]bool
}

// transfer is a body or a reply on the network.
type transfer struct {
	started     time.Time
	setDeadline func(time.Time) error
}

func newBodyMemory() *bodyMemory {
	return &bodyMemory{
		small:     semaphore.NewWeighted(smallMemoryBytes),
		large:     semaphore.NewWeighted(largeMemoryBytes),
		transfers: map[*transfer]bool{},
	}
}

func (m *bodyMemory) acquireSmall(bytes int64) bool {
	if m.small.TryAcquire(bytes) {
		return true
	}
	m.abortSlowTransfers()
	ctx, cancel := context.WithTimeout(context.Background(), releaseTimeout)
	defer cancel()
	return m.small.Acquire(ctx, bytes) == nil
}

// track lets a transfer be aborted until done is called.
func (m *bodyMemory) track(setDeadline func(time.Time) error) (done func()) {
	t := &transfer{time.Now(), setDeadline}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.transfers[t] = true
	return func() {
		m.mutex.Lock()
		defer m.mutex.Unlock()
		delete(m.transfers, t)
	}
}

func (m *bodyMemory) abortSlowTransfers() {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	for t := range m.transfers {
		if time.Since(t.started) > slowTransfer {
			_ = t.setDeadline(time.Now()) // It fails only if the connection is closed already.
			delete(m.transfers, t)
		}
	}
}
