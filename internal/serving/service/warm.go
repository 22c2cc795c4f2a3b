package service

import (
	"context"

	"match2/internal/backstage"
	"match2/reranker"
)

// warm answers match2 warm, or a Weaviate that passes it on.
func (s *service) warm(ctx context.Context, request backstage.WarmRequest) (any, error) {
	if len(request.Models) == 0 {
		request.Models = []string{reranker.DefaultModel}
	}
	warmer := backstage.WarmerOf(s.engine)
	if warmer == nil {
		return nil, invalid("this service's scorer cannot be warmed")
	}
	reports, err := warmer.Warm(ctx, request)
	if err != nil {
		return nil, err
	}
	return reports[0], nil
}
