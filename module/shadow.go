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

// shadows runs work off the request's path, one piece at a time, and drops what it cannot keep up with.
type shadows struct {
	waiting chan func(context.Context)
	stop    func()
}

func newShadows() *shadows {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	s := &shadows{make(chan func(context.Context), shadowBacklog), func() { cancel(); <-done }}
	go func() {
		defer close(done)
		for {
			select {
			case work := <-s.waiting:
				work(ctx)
			case <-ctx.Done():
				return
			}
		}
	}()
	return s
}

// shadow has the collection's shadow model rank the same documents, for the metrics and the exposure log alone.
func (m *module) shadow(event queryEvent, documents []reranker.Document) {
	settings, query := event.plan.settings, &event.assignment.query
	if settings.ShadowModel == "" || settings.ShadowModel == query.Model || event.plan.participant.optedOut {
		return
	}
	query.Model, query.Background = settings.ShadowModel, true
	query.MinScore = settings.MinScore // An arm's minScore is on the scale of that arm's model.
	select {
	case m.shadows.waiting <- func(ctx context.Context) { m.rankInShadow(ctx, event, documents) }:
	default:
		m.count(event, outcomeShadowDropped)
	}
}

func (m *module) rankInShadow(ctx context.Context, event queryEvent, documents []reranker.Document) {
	log := m.log.WithField("action", "shadow_rerank")
	// No request handler recovers this goroutine.
	defer func() {
		if cause := recover(); cause != nil {
			log.Errorf("the shadow model failed: %v", cause)
		}
	}()
	ctx, cancel := context.WithTimeout(ctx, shadowTimeout)
	defer cancel()
	event.started = time.Now()
	switch ranked, err := reranker.Rank(ctx, m.scorer, event.assignment.query, documents); {
	case err == nil:
		m.record(event, ranked.Results, outcomeShadow)
	case ctx.Err() != nil || errors.Is(err, reranker.ErrBusy):
		m.count(event, outcomeShadowDropped)
	default:
		m.count(event, outcomeShadowFailed)
		log.WithError(err).Warn("the shadow model failed")
	}
}
