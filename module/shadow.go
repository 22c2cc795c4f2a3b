package module

import (
	"context"
	"errors"
	"time"

	"match2/reranker"
)

const (
	shadowBacklog = 8
	shadowTimeout = 30 * time.Second
)

type shadowWork struct {
	event     queryEvent
	documents []reranker.Document
}

// shadow has the collection's shadow model rank the same documents, for the metrics and the exposure log alone.
// It drops what runShadows cannot keep up with.
func (m *module) shadow(event queryEvent, documents []reranker.Document) {
	model, query := event.plan.settings.ShadowModel, &event.assignment.query
	if model == "" || model == query.Model || event.plan.optedOut {
		return
	}
	query.Model, query.Background = model, true
	query.MinScore = event.plan.minScore(nil) // An arm's minScore is on the scale of that arm's model.
	select {
	case m.shadows <- shadowWork{event, documents}:
	default:
		m.count(event, outcomeShadowDropped)
	}
}

// runShadows ranks for one query at a time.
func (m *module) runShadows(ctx context.Context) {
	for {
		select {
		case work := <-m.shadows:
			m.rankInShadow(ctx, work.event, work.documents)
		case <-ctx.Done():
			return
		}
	}
}

func (m *module) rankInShadow(ctx context.Context, event queryEvent, documents []reranker.Document) {
	ctx, cancel := context.WithTimeout(ctx, shadowTimeout)
	defer cancel()
	event.started = time.Now()
	switch ranked, err := m.awaitRanking(ctx, event.assignment.query, documents); {
	case err == nil:
		m.record(event, ranked.Results, outcomeShadow)
	case ctx.Err() != nil || errors.Is(err, reranker.ErrBusy):
		m.count(event, outcomeShadowDropped)
	default:
		m.count(event, outcomeShadowFailed)
		m.log.WithField("action", "shadow_rerank").WithError(err).Warn("the shadow model failed")
	}
}
