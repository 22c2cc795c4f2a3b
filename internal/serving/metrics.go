package serving

import (
	"cmp"
	"context"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"match2/reranker"
)

// SecondsBuckets reach from a millisecond to half a minute.
var SecondsBuckets = prometheus.ExponentialBuckets(0.001, 2, 16)

// Measured is a scorer that counts its work. Labels hold only names of models that exist, never a caller's text.
type Measured struct {
	reranker.Scorer
	candidates, missingAnswers, tokens, cutTexts, texts *prometheus.CounterVec
	stages                                              *prometheus.HistogramVec
}

// Measure adds metrics to a scorer.
func Measure(scorer reranker.Scorer, registerer prometheus.Registerer) *Measured {
	metrics := promauto.With(registerer)
	if engine, hasStore := scorer.(interface{ StoreStats() reranker.StoreStats }); hasStore {
		measureStore(engine.StoreStats, metrics)
	}
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		labels = append([]string{"model"}, labels...)
		return metrics.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	return &Measured{
		Scorer:         scorer,
		candidates:     counter("match2_candidates_total", "Candidates scored."),
		missingAnswers: counter("match2_missing_answers_total", "Candidates scored on the question alone."),
		tokens:         counter("match2_tokens_total", "Tokens that went through the encoder."),
		cutTexts:       counter("match2_cut_texts_total", "Texts longer than the model reads."),
		texts: counter("match2_texts_total",
			"Texts that queries used, by source: cache (memory or disk) or encoder.", "source"),
		stages: metrics.NewHistogramVec(prometheus.HistogramOpts{
			Name:    "match2_stage_seconds",
			Help:    "Time that a request spent in each stage: encode or match.",
			Buckets: SecondsBuckets,
		}, []string{"model", "stage"}),
	}
}

// CountTokens counts tokens that were encoded for a model, which must exist.
func (m *Measured) CountTokens(model string, tokens int) {
	m.tokens.WithLabelValues(model).Add(float64(tokens))
}

// Score implements reranker.Scorer.
func (m *Measured) Score(ctx context.Context, request reranker.Request) (reranker.Result, error) {
	result, err := m.Scorer.Score(ctx, request)
	// Without scores, nothing has shown that the model exists.
	if err != nil || len(result.Scores) == 0 {
		return result, err
	}
	model, stats := cmp.Or(request.Model, reranker.DefaultModel), result.Stats
	m.CountTokens(model, stats.Tokens)
	missing := 0
	for _, score := range result.Scores {
		if !score.AnswerUsed {
			missing++
		}
	}
	m.candidates.WithLabelValues(model).Add(float64(len(result.Scores)))
	m.missingAnswers.WithLabelValues(model).Add(float64(missing))
	m.cutTexts.WithLabelValues(model).Add(float64(stats.CutTexts))
	m.texts.WithLabelValues(model, "cache").Add(float64(stats.CachedTexts))
	m.texts.WithLabelValues(model, "encoder").Add(float64(stats.EncodedTexts))
	m.stages.WithLabelValues(model, "encode").Observe(stats.EncodeSeconds)
	m.stages.WithLabelValues(model, "match").Observe(stats.MatchSeconds)
	return result, nil
}

func measureStore(stats func() reranker.StoreStats, metrics promauto.Factory) {
	metrics.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "match2_store_bytes", Help: "Size of the store on disk; 0 while there is none.",
	}, func() float64 { return float64(stats().Bytes) })
	metrics.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "match2_store_limit_bytes", Help: "Size that the store may grow to; 0 while there is none.",
	}, func() float64 { return float64(stats().Limit) })
	for event, count := range map[string]func() float64{
		"read":    func() float64 { return float64(stats().Read) },
		"written": func() float64 { return float64(stats().Written) },
		"damaged": func() float64 { return float64(stats().Damaged) },
	} {
		metrics.NewCounterFunc(prometheus.CounterOpts{
			Name:        "match2_store_entries_total",
			Help:        "Encodings in the store, by event: read, written or damaged.",
			ConstLabels: prometheus.Labels{"event": event},
		}, count)
	}
}
