package module

import "context"

// encodeAhead has an engine in this process encode the query while Weaviate searches. Scoring then reuses the
// encoding, or waits for it. Remote scorers are not asked, because that would double their requests.
func (m *module) encodeAhead(ctx context.Context, p *plan) {
	if m.local == nil || p.query == "" {
		return
	}
	assigned := p.assign(p.query)
	// These bypass the queue, so they need their own bound. Without a free core nothing is gained.
	if assigned.keepsOrder() || !m.ahead.TryAcquire(1) {
		return
	}
	go func() {
		defer m.ahead.Release(1)
		// Errors are ignored, because scoring will get them again and report them.
		tokens, _ := await(ctx, func() (int, error) { return m.local.EncodeQuery(ctx, assigned.query) })
		if tokens > 0 {
			m.scorer.CountTokens(assigned.query.Model, tokens)
		}
	}()
}
