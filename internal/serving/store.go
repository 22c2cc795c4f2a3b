package serving

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"match2/reranker"
)

func measureStore(stats func() reranker.StoreStats, metrics promauto.Factory) {
	metrics.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "match2_store_bytes", Help: "Size of the store on disk; 0 while there is none.",
	}, func() float64 { return float64(stats().Bytes) })
	metrics.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "match2_store_limit_bytes", Help: "Size that the store may grow to; 0 while there is none.",
	}, func() float64 { return float64(stats().Limit) })
	for event, count := range map[string]func(reranker.StoreStats) uint64{
		"read":    func(s reranker.StoreStats) uint64 { return s.Read },
		"written": func(s reranker.StoreStats) uint64 { return s.Written },
		"damaged": func(s reranker.StoreStats) uint64 { return s.Damaged },
	} {
		metrics.NewCounterFunc(prometheus.CounterOpts{
			Name:        "match2_store_entries_total",
			Help:        "Encodings in the store, by event: read, written or damaged.",
			ConstLabels: prometheus.Labels{"event": event},
		}, func() float64 { return float64(count(stats())) })
	}
}
