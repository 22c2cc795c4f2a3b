package serving

import (
	"cmp"
	"context"

	"match2/reranker"
)

// warmRequest is a reranker.WarmRequest whose lists are bounded.
type warmRequest struct {
	reranker.WarmRequest
	Models     list[string]             `json:"models"`
	Candidates list[reranker.Candidate] `json:"candidates"`
}

// warm answers match2 warm, or a Weaviate that passes it on.
func (s *service) warm(ctx context.Context, bounded warmRequest) (any, error) {
	request := bounded.WarmRequest
	request.Models, request.Candidates = bounded.Models, bounded.Candidates
	if err := cmp.Or(checkNames("models", request.Models...), checkNames("tenant", request.Tenant)); err != nil {
		return nil, err
	}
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
