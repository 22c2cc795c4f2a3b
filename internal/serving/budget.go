package serving

import (
	"fmt"
	"sync"

	"match2/reranker"
)

const (
	// maxBytesInFlight bounds the bodies of all requests and replies together.
	maxBytesInFlight = 128 << 20
	// Bodies over smallBodyBytes leave keptForSmallBodies free, so that a few large ones cannot shut queries out.
	smallBodyBytes     = 1 << 20
	keptForSmallBodies = 32 << 20
)

var errNoRoom = fmt.Errorf("%w (their bodies may take %d MiB together); try again shortly", reranker.ErrBusy, maxBytesInFlight>>20)

// budget counts the bytes in flight.
type budget struct {
	mutex sync.Mutex
	used  int
}

// claim is one request's part of a budget.
type claim struct {
	budget *budget
	bytes  int
}

// grow raises the claim to the given size. One that does not fit is given up whole, which makes room for its rivals.
func (c *claim) grow(bytes int) error {
	limit := maxBytesInFlight
	if bytes > smallBodyBytes {
		limit -= keptForSmallBodies
	}
	c.budget.mutex.Lock()
	defer c.budget.mutex.Unlock()
	c.budget.used, c.bytes = c.budget.used-c.bytes, 0
	if c.budget.used+bytes > limit {
		return errNoRoom
	}
	c.budget.used, c.bytes = c.budget.used+bytes, bytes
	return nil
}

// set is for a reply, which is too late to refuse, and with 0 for the request's end.
func (c *claim) set(bytes int) {
	c.budget.mutex.Lock()
	defer c.budget.mutex.Unlock()
	c.budget.used, c.bytes = c.budget.used-c.bytes+bytes, bytes
}
