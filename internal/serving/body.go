package serving

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"match2/reranker"
)

const (
	maxBodyBytes = 8 << 20
	// A client has clientTimeout to send or receive a body, plus a second for each bytesPerSecond of its size.
	clientTimeout  = 10 * time.Second
	bytesPerSecond = 256 << 10

	// Small and large bodies have separate limits, so that a few large ones cannot lock queries out.
	smallBodyBytes   = 1 << 20
	smallMemoryBytes = 80 << 20
	largeMemoryBytes = 48 << 20
	// When a small body finds no memory, transfers that have taken longer than slowTransfer are aborted.
	// The body then waits up to releaseTimeout for their memory.
	slowTransfer   = 250 * time.Millisecond
	releaseTimeout = 100 * time.Millisecond
)

var (
	errTooLarge = fmt.Errorf("the body is larger than %d MiB; send fewer or shorter documents", maxBodyBytes>>20)
	errTooSlow  = errors.New("the body arrived too slowly; try again")
	errNoMemory = fmt.Errorf("%w (the memory for their bodies is used up); try again shortly", reranker.ErrBusy)
)

// bodyMemory bounds the bytes that the bodies of all requests in flight hold.
type bodyMemory struct {
	small, large *semaphore.Weighted

	mutex     sync.Mutex
	transfers map[*time.Time]func(deadline time.Time) error // bodies and replies on the network, by their start
}

func newBodyMemory() *bodyMemory {
	return &bodyMemory{
		small:     semaphore.NewWeighted(smallMemoryBytes),
		large:     semaphore.NewWeighted(largeMemoryBytes),
		transfers: map[*time.Time]func(time.Time) error{},
	}
}

// track lets a transfer be aborted until done is called.
func (m *bodyMemory) track(setDeadline func(time.Time) error) (done func()) {
	started := new(time.Now())
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.transfers[started] = setDeadline
	return func() {
		m.mutex.Lock()
		defer m.mutex.Unlock()
		delete(m.transfers, started)
	}
}

func (m *bodyMemory) acquireSmall(bytes int64) bool {
	if m.small.TryAcquire(bytes) {
		return true
	}
	m.mutex.Lock()
	for started, setDeadline := range m.transfers {
		if time.Since(*started) > slowTransfer {
			_ = setDeadline(time.Now()) // It fails only if the connection is closed already.
		}
	}
	m.mutex.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), releaseTimeout)
	defer cancel()
	return m.small.Acquire(ctx, bytes) == nil
}

// requestBody acquires memory as the bytes arrive, so a silent client holds none.
type requestBody struct {
	memory       *bodyMemory
	request      *http.Request
	small, large int64 // the bytes held of each kind of memory
}

func (b *requestBody) Read(buffer []byte) (int, error) {
	count, err := b.request.Body.Read(buffer)
	size := int64(count)
	isSmall := max(b.request.ContentLength, b.small+b.large+size) <= smallBodyBytes
	switch {
	case size == 0:
	case b.small+b.large+size > maxBodyBytes:
		return 0, errTooLarge
	case isSmall && b.memory.acquireSmall(size):
		b.small += size
	case !isSmall && b.memory.large.TryAcquire(size):
		b.large += size
	default:
		return 0, errNoMemory
	}
	return count, err
}

func (b *requestBody) release() {
	b.memory.small.Release(b.small)
	b.memory.large.Release(b.large)
	b.small, b.large = 0, 0
}

// readAll ignores errors from setting deadlines, which only a test's recorder lacks.
func (b *requestBody) readAll(connection *http.ResponseController) ([]byte, error) {
	length := b.request.ContentLength
	if length > maxBodyBytes {
		return nil, errTooLarge
	} else if length < 0 {
		length = maxBodyBytes
	}
	_ = connection.SetReadDeadline(transferDeadline(length))
	_ = connection.SetWriteDeadline(transferDeadline(length)) // for "100 Continue"
	done := b.memory.track(connection.SetReadDeadline)
	content, err := io.ReadAll(b)
	done()
	switch {
	case err == nil:
		// Scoring may take any time.
		_ = connection.SetReadDeadline(time.Time{})
		_ = connection.SetWriteDeadline(time.Time{})
	case errors.Is(err, errNoMemory):
		// Most clients read the reply only after they have sent everything.
		b.release()
		_, _ = io.CopyN(io.Discard, b.request.Body, maxBodyBytes)
	case errors.Is(err, os.ErrDeadlineExceeded):
		err = errTooSlow
	case !errors.Is(err, errTooLarge):
		err = invalid("the body is incomplete: %w", err)
	}
	return content, err
}

func transferDeadline(bytes int64) time.Time {
	return time.Now().Add(clientTimeout + time.Duration(bytes)*time.Second/bytesPerSecond)
}
