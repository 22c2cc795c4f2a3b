package bench

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"match2/reranker"
)

const (
	neighbourConnections = 16
	fewestBeside         = 10
	// A neighbour that has no reply after starvedAfter fails the round.
	starvedAfter = 2 * time.Minute
	// besidePause between the timed queries lets the neighbour take every thread again, which is the worst case for the next.
	besidePause = 100 * time.Millisecond
)

// neighbour is a client that keeps the engine full with slow queries. Its zero value is none.
type neighbour struct {
	Model string `json:"model"`
	Size  int    `json:"size"`
}

type scoring = func(context.Context, reranker.Request) (reranker.Stats, error)

// beside plays rounds of one request while the neighbour sends its own, until it has had a reply for each connection.
func (n neighbour) beside(ctx context.Context, timed, own []reranker.Request, score scoring) (total outcome, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, starvedAfter, errors.New("the other client was not served"))
	defer cancel()
	var served atomic.Int64
	sending, ctx := errgroup.WithContext(ctx)
	for connection := range neighbourConnections {
		sending.Go(func() error {
			for request := own[connection%len(own)]; ; served.Add(1) {
				// Nothing is cached for a new tenant.
				request.Tenant = rand.Text()
				if _, err := score(ctx, request); err != nil {
					return fmt.Errorf("the other client: %w", err)
				}
			}
		})
	}
	started := time.Now()
	for turn := 0; err == nil && (turn < fewestBeside || served.Load() < neighbourConnections); turn++ {
		time.Sleep(besidePause)
		var o outcome
		o, err = drive(ctx, round{Clients: 1, First: turn, Requests: 1}, timed, score)
		total.add(o)
	}
	total.NeighbourLists = float64(served.Load()) / time.Since(started).Seconds()
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	cancel()
	_ = sending.Wait() // A failure of its own was the context's cause.
	return total, err
}
