// Package serving puts a bounded queue and Prometheus metrics around a scorer, for the module and the service alike.
package serving

import (
	"fmt"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"match2/reranker"
)

// Queue bounds the requests that are waiting or being scored.
type Queue struct {
	queries chan struct{}
	refused prometheus.Counter
}

// NewQueue returns a queue that holds up to size queries.
func NewQueue(size int, registerer prometheus.Registerer) *Queue {
	metrics := promauto.With(registerer)
	q := &Queue{
		queries: make(chan struct{}, size),
		refused: metrics.NewCounter(prometheus.CounterOpts{
			Name: "match2_queue_refused_total",
			Help: "Requests refused because the queue, or the memory for request bodies, was full.",
		}),
	}
	metrics.NewGaugeFunc(prometheus.GaugeOpts{Name: "match2_queue_length", Help: "Requests waiting or being scored."},
		func() float64 { return float64(len(q.queries)) })
	return q
}

// Enter takes a slot, which leave releases. It never waits.
func (q *Queue) Enter() (leave func(), err error) {
	select {
	case q.queries <- struct{}{}:
		return func() { <-q.queries }, nil
	default:
		q.refused.Inc()
		return nil, fmt.Errorf("%w (%d, as MATCH2_QUEUE_SIZE allows); try again shortly",
			reranker.ErrBusy, cap(q.queries))
	}
}
