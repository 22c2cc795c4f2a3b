package serving

import (
	"context"

	"match2/reranker"
)

// warm answers match2 warm, or a Weaviate that passes it on.
func (s *service) warm(ctx context.Context, request reranker.WarmRequest) (any, error) {
	if len(request.Models) == 0 {
		request.Models = []string{reranker.DefaultModel}
	}
	warmer, warms := s.engine.(reranker.Warmer)
	if !warms {
		return nil, invalid("this service's scorer cannot be warmed")
	}
	reports, err := warmer.Warm(ctx, request)
	if err != nil {
		return nil, err
	}
	return reports[0], nil
}
