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
	places  chan struct{}
	refused prometheus.Counter
}

// NewQueue returns a queue with the given number of places.
func NewQueue(size int, registerer prometheus.Registerer) *Queue {
	metrics := promauto.With(registerer)
	q := &Queue{make(chan struct{}, size), metrics.NewCounter(prometheus.CounterOpts{
		Name: "match2_queue_refused_total", Help: "Requests refused because the queue was full.",
	})}
	metrics.NewGaugeFunc(prometheus.GaugeOpts{Name: "match2_queue_length", Help: "Requests waiting or being scored."},
		func() float64 { return float64(len(q.places)) })
	return q
}

// Enter takes a place, which leave gives back. It never waits.
func (q *Queue) Enter() (leave func(), err error) {
	select {
	case q.places <- struct{}{}:
		return func() { <-q.places }, nil
	default:
		q.refused.Inc()
		return nil, fmt.Errorf("%w (%d, as MATCH2_QUEUE_SIZE allows); try again shortly", reranker.ErrBusy, cap(q.places))
	}
}
