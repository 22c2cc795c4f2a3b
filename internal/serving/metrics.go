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

type measured struct {
	reranker.Scorer
	candidates, missingAnswers, tokens, cutTexts, texts *prometheus.CounterVec
	stages                                              *prometheus.HistogramVec
}

// Measured counts a scorer's work. Labels hold only names of models that exist, never a caller's text.
func Measured(scorer reranker.Scorer, registerer prometheus.Registerer) reranker.Scorer {
	metrics := promauto.With(registerer)
	if engine, hasStore := scorer.(interface{ StoreStats() reranker.StoreStats }); hasStore {
		measureStore(engine.StoreStats, metrics)
	}
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return metrics.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, append([]string{"model"}, labels...))
	}
	return &measured{
		Scorer:         scorer,
		candidates:     counter("match2_candidates_total", "Candidates scored."),
		missingAnswers: counter("match2_missing_answers_total", "Candidates scored on the question alone."),
		tokens:         counter("match2_tokens_total", "Tokens that went through the encoder."),
		cutTexts:       counter("match2_cut_texts_total", "Texts longer than the model reads."),
		texts:          counter("match2_texts_total", "Texts that queries used, by source: cache (memory or disk) or encoder.", "source"),
		stages: metrics.NewHistogramVec(prometheus.HistogramOpts{
			Name: "match2_stage_seconds", Help: "Time that a request spent in each stage: encode or match.", Buckets: SecondsBuckets,
		}, []string{"model", "stage"}),
	}
}

func (m *measured) Score(ctx context.Context, request reranker.Request) (reranker.Result, error) {
	result, err := m.Scorer.Score(ctx, request)
	// A query that is encoded ahead has no scores. Without tokens either, nothing has shown that the model exists.
	if err != nil || len(result.Scores) == 0 && result.Stats.Tokens == 0 {
		return result, err
	}
	model, stats := cmp.Or(request.Model, reranker.DefaultModel), result.Stats
	m.tokens.WithLabelValues(model).Add(float64(stats.Tokens))
	if len(result.Scores) == 0 {
		return result, nil
	}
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
