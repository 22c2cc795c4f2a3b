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
func (m *module) shadow(shown *run) {
	if shown.settings.ShadowModel == "" || shown.settings.ShadowModel == shown.model || shown.participant.optedOut {
		return
	}
	r := *shown
	r.model, r.hits = r.settings.ShadowModel, nil // Weaviate goes on changing the hits, and the questions' properties
	r.minScore = r.settings.MinScore              // The arm's is on the scale of the arm's model.
	select {
	case m.shadows.waiting <- func(ctx context.Context) { m.rankInShadow(ctx, &r) }:
	default:
		m.count(&r, outcomeShadowDropped)
	}
}

func (m *module) rankInShadow(ctx context.Context, r *run) {
	log := m.log.WithField("action", "shadow_rerank")
	// No request's recovery covers this goroutine.
	defer func() {
		if cause := recover(); cause != nil {
			log.Errorf("the shadow model failed: %v", cause)
		}
	}()
	ctx, cancel := context.WithTimeout(ctx, shadowTimeout)
	defer cancel()
	query := r.rankQuery()
	query.Background, r.started = true, time.Now()
	switch ranking, err := reranker.Rank(ctx, m.scorer, query, r.documents); {
	case err == nil:
		m.record(r, ranking.Results, outcomeShadow)
	case ctx.Err() != nil || errors.Is(err, reranker.ErrBusy):
		m.count(r, outcomeShadowDropped)
	default:
		m.count(r, outcomeShadowFailed)
		log.WithError(err).Warn("the shadow model failed")
	}
}
