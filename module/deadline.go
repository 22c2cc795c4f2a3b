package module

import (
	"context"
	"fmt"
	"math"
	"net/http"
	"time"

	"match2/module/hook"
	"match2/schema"
)

// withDeadline runs one step of a rerank. The steps share the collection's timeoutMs, which excludes the search.
// They also end early enough for Weaviate to deliver a reply, so that onFailure has time to act.
func (p *plan) withDeadline(ctx context.Context, step func(context.Context) error) error {
	timeout, source := time.Duration(math.MaxInt64), ""
	limit := func(left time.Duration, cause string) {
		if left < timeout {
			timeout, source = left, cause
		}
	}
	if ms := p.settings.TimeoutMs; ms > 0 {
		limit(time.Duration(ms)*time.Millisecond-p.waited, fmt.Sprintf(`the collection's "timeoutMs" is %d`, ms))
	}
	if server, overHTTP := ctx.Value(http.ServerContextKey).(*http.Server); overHTTP && server.WriteTimeout > 0 {
		whole := server.WriteTimeout
		limit(whole-whole/10-hook.SinceArrival(ctx), fmt.Sprintf("Weaviate's --write-timeout is %s", whole))
	}
	// A gRPC caller gets an error at its deadline anyway, so ending early helps only if there is a fallback.
	if at, hasDeadline := ctx.Deadline(); hasDeadline && p.settings.OnFailure == schema.KeepSearchOrder {
		limit(time.Until(at)-at.Sub(p.created)/10, "the caller has set a deadline")
	}
	if source == "" {
		return step(ctx)
	}
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	err := step(limited)
	if err != nil && limited.Err() != nil && ctx.Err() == nil {
		return fmt.Errorf("scoring did not end in time (%s): %w", source, err)
	}
	return err
}
