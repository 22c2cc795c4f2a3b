package module

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"match2/internal/serving"
	"match2/internal/serving/exposure"
	"match2/reranker"
)

// How a query ended.
const (
	outcomeScored        = "scored"
	outcomeSearchOrder   = "search_order"
	outcomeFallback      = "fallback"
	outcomeFailed        = "failed"
	outcomeShadow        = "shadow"
	outcomeShadowDropped = "shadow_dropped"
	outcomeShadowFailed  = "shadow_failed"
)

type metrics struct {
	queries         *prometheus.CounterVec
	seconds, scores *prometheus.HistogramVec
	readSeconds     prometheus.Observer
	unlogged        prometheus.Counter
}

func newMetrics(registerer prometheus.Registerer) metrics {
	factory := promauto.With(registerer)
	labels := []string{"collection", "experiment", "arm", "model", "outcome"}
	histogram := func(name, help string, buckets []float64, labels ...string) *prometheus.HistogramVec {
		return factory.NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets}, labels)
	}
	return metrics{
		queries: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "match2_queries_total",
			Help: "Reranked queries, by collection, experiment, arm, model and outcome: " +
				"scored, search_order, fallback, failed, shadow, shadow_dropped or shadow_failed.",
		}, labels),
		seconds: histogram("match2_query_seconds",
			"Time to read the answers and score, with the labels of match2_queries_total.",
			serving.SecondsBuckets, labels...),
		scores: histogram("match2_best_score",
			"Score of each query's first result, with the labels of match2_queries_total.",
			prometheus.LinearBuckets(0.125, 0.125, 7), labels...),
		readSeconds: histogram("match2_read_answers_seconds",
			"Time to read a query's answers.", serving.SecondsBuckets).WithLabelValues(),
		unlogged: factory.NewCounter(prometheus.CounterOpts{
			Name: "match2_exposure_errors_total",
			Help: "Queries that could not be written to the exposure log.",
		}),
	}
}

func (m *module) count(a assignment, outcome string) (labels []string) {
	model := a.query.Model
	if outcome == outcomeFailed || outcome == outcomeFallback {
		model = "" // The name is unchecked, so it may be any text from the caller.
	}
	labels = []string{a.Collection, a.Experiment, a.Arm, model, outcome}
	m.metrics.queries.WithLabelValues(labels...).Inc()
	return labels
}

// record counts a ranking, and logs it. A log that cannot be written fails no query.
func (m *module) record(p *plan, a assignment, started time.Time, ranked []reranker.Ranked, outcome string) {
	labels, took := m.count(a, outcome), time.Since(started)
	m.metrics.seconds.WithLabelValues(labels...).Observe(took.Seconds())
	if len(ranked) > 0 && ranked[0].Score != exposure.FallbackScore {
		m.metrics.scores.WithLabelValues(labels...).Observe(ranked[0].Score)
	}
	if m.exposures == nil || p.args.optedOut {
		return
	}
	record := a.Record
	record.Time, record.Milliseconds = started.UTC(), float64(took.Microseconds())/1000
	record.SearchOrder, record.Shadow = outcome == outcomeSearchOrder, outcome == outcomeShadow
	record.Model, record.Results = a.query.Model, make([]exposure.Result, len(ranked))
	for i, result := range ranked {
		record.Results[i] = exposure.Result{
			ID: a.hitIDs[result.Index], Rank: i + 1, SearchRank: result.Index + 1, Score: result.Score,
		}
	}
	if err := m.exposures.Write(record); err != nil {
		m.metrics.unlogged.Inc()
		m.log.WithField("action", "rerank").WithError(err).Error("a query is missing from the exposure log")
	}
}
