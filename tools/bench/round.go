package bench

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"match2/reranker"
)

// round has each client send its next request as soon as its last is answered. They go through the lists
// from First on, until there have been Requests and Seconds have passed.
type round struct {
	Size     int     `json:"size"`
	Clients  int     `json:"clients"`
	First    int     `json:"first"`
	Requests int     `json:"requests"`
	Seconds  float64 `json:"seconds"`
	WarmUp   bool    `json:"warm_up"`
	Tickets  bool    `json:"tickets"`
	// With a neighbour, the round has one client, and lasts until the neighbour has been served.
	Beside neighbour `json:"beside"`
}

// outcome is what one or more rounds took.
type outcome struct {
	Milliseconds   []float64      `json:"milliseconds"` // of each request
	Seconds        float64        `json:"seconds"`
	Stats          reranker.Stats `json:"stats"`
	DiskReads      int            `json:"disk_reads"`      // of the cached texts
	ReadSeconds    float64        `json:"-"`               // for answers, in Weaviate
	NeighbourLists float64        `json:"neighbour_lists"` // a second, in the last round
}

func (o *outcome) add(other outcome) {
	o.Milliseconds = append(o.Milliseconds, other.Milliseconds...)
	o.Seconds += other.Seconds
	o.NeighbourLists = other.NeighbourLists
	o.DiskReads += other.DiskReads
	o.ReadSeconds += other.ReadSeconds
	o.Stats.Add(other.Stats)
}

// player is a contender that has started.
type player interface {
	play(context.Context, round) (outcome, error)
	pid() int
}

// askingAnew scores each request with a query that the scorer has not seen.
func askingAnew(scorer reranker.Scorer, queries *unseen, r round) scoring {
	return func(ctx context.Context, request reranker.Request) (reranker.Stats, error) {
		if r.Tickets {
			request.Query = queries.next() + " " + request.Query
		} else {
			request.Query = queries.next()
		}
		result, err := scorer.Score(ctx, request)
		return result.Stats, err
	}
}

// drive plays a round, and times nothing but send.
func drive[Request any](ctx context.Context, r round, requests []Request,
	send func(context.Context, Request) (reranker.Stats, error),
) (outcome, error) {
	var (
		total   outcome
		mutex   sync.Mutex
		tickets atomic.Int64
	)
	group, ctx := errgroup.WithContext(ctx)
	started := time.Now()
	for range r.Clients {
		group.Go(func() error {
			for {
				ticket := int(tickets.Add(1) - 1)
				if ticket >= r.Requests && time.Since(started).Seconds() >= r.Seconds {
					return nil
				}
				sent := time.Now()
				stats, err := send(ctx, requests[(r.First+ticket)%len(requests)])
				took := time.Since(sent)
				if err != nil {
					return err
				}
				mutex.Lock()
				total.add(outcome{Milliseconds: []float64{1000 * took.Seconds()}, Stats: stats})
				mutex.Unlock()
			}
		})
	}
	err := group.Wait()
	total.Seconds = time.Since(started).Seconds()
	return total, err
}
