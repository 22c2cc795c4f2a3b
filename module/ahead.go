package module

import (
	"context"

	"match2/reranker"
)

// encodeAhead has an engine in this process encode the query while Weaviate searches. The engine keeps the encoding,
// and scoring takes it, or waits for the rest of it. At replicas that would cost each a second request.
func (m *module) encodeAhead(ctx context.Context, p *plan) {
	if m.local == nil || p.query == "" {
		return
	}
	assigned := p.assign(p.query)
	// These take no place in the queue, so they need a bound of their own. Without a free core nothing is gained.
	if assigned.keepsOrder || !m.ahead.TryAcquire(1) {
		return
	}
	request := reranker.Request{Model: assigned.model, Query: p.query, Tenant: p.tenant}
	go func() {
		defer m.ahead.Release(1)
		// Scoring will meet any failure again, and report it.
		_, _ = await(ctx, func() (reranker.Result, error) { return m.scorer.Score(ctx, request) })
	}()
}
