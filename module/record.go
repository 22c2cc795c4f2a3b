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
	readSeconds     prometheus.Histogram
	unlogged        prometheus.Counter
}

func newMetrics(registerer prometheus.Registerer) metrics {
	factory := promauto.With(registerer)
	labels := []string{"collection", "experiment", "arm", "model", "outcome"}
	return metrics{
		queries: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "match2_queries_total", Help: "Reranked queries, by collection, experiment, arm, model and outcome: scored, search_order, fallback, failed, shadow, shadow_dropped or shadow_failed.",
		}, labels),
		seconds: factory.NewHistogramVec(prometheus.HistogramOpts{
			Name: "match2_query_seconds", Help: "Time to read the answers and score, with the labels of match2_queries_total.", Buckets: serving.SecondsBuckets,
		}, labels),
		scores: factory.NewHistogramVec(prometheus.HistogramOpts{
			Name: "match2_best_score", Help: "Score of each query's first result, with the labels of match2_queries_total.", Buckets: prometheus.LinearBuckets(0.125, 0.125, 7),
		}, labels),
		readSeconds: factory.NewHistogram(prometheus.HistogramOpts{
			Name: "match2_read_answers_seconds", Help: "Time to read a query's answers.", Buckets: serving.SecondsBuckets,
		}),
		unlogged: factory.NewCounter(prometheus.CounterOpts{
			Name: "match2_exposure_errors_total", Help: "Queries that could not be written to the exposure log.",
		}),
	}
}

func (m *module) count(r *run, outcome string) (labels []string) {
	model := r.model
	if outcome == outcomeFailed || outcome == outcomeFallback {
		model = "" // no model vouched for the name, so it may be any text of the caller's
	}
	labels = []string{r.class.Class, r.experiment, r.arm, model, outcome}
	m.metrics.queries.WithLabelValues(labels...).Inc()
	return labels
}

// record counts a ranking, and logs it. A log that cannot be written fails no query.
func (m *module) record(r *run, ranked []reranker.Ranked, outcome string) {
	labels, took := m.count(r, outcome), time.Since(r.started)
	m.metrics.seconds.WithLabelValues(labels...).Observe(took.Seconds())
	if len(ranked) > 0 && ranked[0].Score != exposure.FallbackScore {
		m.metrics.scores.WithLabelValues(labels...).Observe(ranked[0].Score)
	}
	if m.exposures == nil || r.participant.optedOut {
		return
	}
	record := exposure.Record{
		Time: r.started.UTC(), QueryID: r.queryID, Collection: r.class.Class, Tenant: r.tenant, Model: r.model,
		Experiment: r.experiment, Arm: r.arm, Unit: r.unit, Shares: r.shares, SearchOrder: outcome == outcomeSearchOrder, Shadow: outcome == outcomeShadow,
		Milliseconds: float64(took.Microseconds()) / 1000, Results: make([]exposure.Result, len(ranked)),
	}
	for i, place := range ranked {
		record.Results[i] = exposure.Result{ID: r.questions[place.Index].ID, Rank: i + 1, SearchRank: place.Index + 1, Score: place.Score}
	}
	if err := m.exposures.Write(record); err != nil {
		m.metrics.unlogged.Inc()
		m.log.WithField("action", "rerank").WithError(err).Error("a query is missing from the exposure log")
	}
}
