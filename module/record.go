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
			Name: "match2_queries_total",
			Help: "Reranked queries, by collection, experiment, arm, model and outcome: " +
				"scored, search_order, fallback, failed, shadow, shadow_dropped or shadow_failed.",
		}, labels),
		seconds: factory.NewHistogramVec(prometheus.HistogramOpts{
			Name:    "match2_query_seconds",
			Help:    "Time to read the answers and score, with the labels of match2_queries_total.",
			Buckets: serving.SecondsBuckets,
		}, labels),
		scores: factory.NewHistogramVec(prometheus.HistogramOpts{
			Name:    "match2_best_score",
			Help:    "Score of each query's first result, with the labels of match2_queries_total.",
			Buckets: prometheus.LinearBuckets(0.125, 0.125, 7),
		}, labels),
		readSeconds: factory.NewHistogram(prometheus.HistogramOpts{
			Name:    "match2_read_answers_seconds",
			Help:    "Time to read a query's answers.",
			Buckets: serving.SecondsBuckets,
		}),
		unlogged: factory.NewCounter(prometheus.CounterOpts{
			Name: "match2_exposure_errors_total",
			Help: "Queries that could not be written to the exposure log.",
		}),
	}
}

// queryEvent identifies a query in the metrics and the exposure log. It holds no hits, so it may outlive the query.
type queryEvent struct {
	plan       *plan
	assignment assignment
	started    time.Time
	ids        []string // of the hits, in the search's order
}

func (m *module) count(event queryEvent, outcome string) (labels []string) {
	assigned := event.assignment
	model := assigned.query.Model
	if outcome == outcomeFailed || outcome == outcomeFallback {
		model = "" // The name is unchecked, so it may be any text from the caller.
	}
	labels = []string{event.plan.class.Class, assigned.experiment, assigned.arm, model, outcome}
	m.metrics.queries.WithLabelValues(labels...).Inc()
	return labels
}

// record counts a ranking, and logs it. A log that cannot be written fails no query.
func (m *module) record(event queryEvent, ranked []reranker.Ranked, outcome string) {
	labels, took := m.count(event, outcome), time.Since(event.started)
	m.metrics.seconds.WithLabelValues(labels...).Observe(took.Seconds())
	if len(ranked) > 0 && ranked[0].Score != exposure.FallbackScore {
		m.metrics.scores.WithLabelValues(labels...).Observe(ranked[0].Score)
	}
	if m.exposures == nil || event.plan.optedOut {
		return
	}
	assigned := event.assignment
	record := exposure.Record{
		Time:         event.started.UTC(),
		QueryID:      assigned.queryID,
		Collection:   event.plan.class.Class,
		Tenant:       event.plan.tenant,
		Model:        assigned.query.Model,
		Experiment:   assigned.experiment,
		Arm:          assigned.arm,
		Unit:         assigned.unit,
		Shares:       assigned.shares,
		SearchOrder:  outcome == outcomeSearchOrder,
		Shadow:       outcome == outcomeShadow,
		Milliseconds: float64(took.Microseconds()) / 1000,
		Results:      make([]exposure.Result, len(ranked)),
	}
	for i, result := range ranked {
		record.Results[i] = exposure.Result{
			ID: event.ids[result.Index], Rank: i + 1, SearchRank: result.Index + 1, Score: result.Score,
		}
	}
	if err := m.exposures.Write(record); err != nil {
		m.metrics.unlogged.Inc()
		m.log.WithField("action", "rerank").WithError(err).Error("a query is missing from the exposure log")
	}
}
