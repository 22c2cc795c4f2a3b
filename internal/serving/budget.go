package serving

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"match2/reranker"
)

const (
	// maxBytesInFlight bounds the bodies of all requests and replies together.
	maxBytesInFlight = 128 << 20
	// Bodies over smallBodyBytes leave keptForSmallBodies free, so that a few large ones cannot shut queries out.
	smallBodyBytes     = 1 << 20
	keptForSmallBodies = 32 << 20
	// A body that has been on its way for longer than slowTransfer gives way to a small one that finds no room,
	// so that many slow clients cannot shut queries out either.
	slowTransfer = 250 * time.Millisecond
)

var errNoRoom = fmt.Errorf("%w (their bodies may take %d MiB together); try again shortly", reranker.ErrBusy, maxBytesInFlight>>20)

// budget counts the bytes in flight.
type budget struct {
	mutex  sync.Mutex
	used   int
	moving []*claim // those whose body is on its way, oldest first
}

// claim is one request's part of a budget.
type claim struct {
	budget *budget
	bytes  int
	// These are set while its body is on its way.
	since    time.Time
	breakOff func()
}

// grow raises the claim to the given size. One that does not fit is given up whole, which makes room for its rivals.
func (c *claim) grow(bytes int) error {
	b := c.budget
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.used, c.bytes = b.used-c.bytes, 0
	limit := maxBytesInFlight
	if bytes > smallBodyBytes {
		limit -= keptForSmallBodies
	} else {
		b.dropSlow(limit - bytes)
	}
	if b.used+bytes > limit {
		return errNoRoom
	}
	b.used, c.bytes = b.used+bytes, bytes
	return nil
}

// dropSlow breaks off slow transfers, oldest first, until no more than the given bytes are used.
func (b *budget) dropSlow(bytes int) {
	for b.used > bytes && len(b.moving) > 0 && time.Since(b.moving[0].since) > slowTransfer {
		slow := b.moving[0]
		b.moving, b.used, slow.bytes = b.moving[1:], b.used-slow.bytes, 0
		slow.breakOff()
	}
}

// move says that the claim's body is on its way, until arrived is called. Meanwhile breakOff may be.
func (c *claim) move(breakOff func()) (arrived func()) {
	b := c.budget
	b.mutex.Lock()
	defer b.mutex.Unlock()
	c.since, c.breakOff, b.moving = time.Now(), breakOff, append(b.moving, c)
	return func() {
		b.mutex.Lock()
		defer b.mutex.Unlock()
		b.moving = slices.DeleteFunc(b.moving, func(other *claim) bool { return other == c })
	}
}

// set is for a reply, which is too late to refuse, and with 0 for the request's end.
func (c *claim) set(bytes int) {
	c.budget.mutex.Lock()
	defer c.budget.mutex.Unlock()
	c.budget.used, c.bytes = c.budget.used-c.bytes+bytes, bytes
}
