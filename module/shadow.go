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

// shadow has the collection's shadow model rank the same documents, for the metrics and the exposure log alone.
// Shadows run one at a time, and those beyond the backlog are dropped.
func (m *module) shadow(p *plan, a assignment, documents []reranker.Document) {
	model := p.settings.ShadowModel
	if model == "" || model == a.query.Model || p.args.optedOut {
		return
	}
	a.query.Model, a.query.Background = model, true
	a.query.MinScore = p.minScore(nil) // An arm's minScore is on the scale of that arm's model.
	if !m.shadows.TryAcquire(1) {
		m.count(a, outcomeShadowDropped)
		return
	}
	go func() {
		defer m.shadows.Release(1)
		m.shadowTurn.Lock()
		defer m.shadowTurn.Unlock()
		ctx, cancel := context.WithTimeout(m.lifetime, shadowTimeout)
		defer cancel()
		started := time.Now()
		switch ranked, err := m.rank(ctx, a.query, documents); {
		case err == nil:
			m.record(p, a, started, ranked, outcomeShadow)
		case ctx.Err() != nil || errors.Is(err, reranker.ErrBusy):
			m.count(a, outcomeShadowDropped)
		default:
			m.count(a, outcomeShadowFailed)
			m.log.WithField("action", "shadow_rerank").WithError(err).Warn("the shadow model failed")
		}
	}()
}
