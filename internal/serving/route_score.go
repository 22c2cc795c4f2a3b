package serving

import (
	"cmp"
	"context"

	"match2/reranker"
)

// scoreRequest is a reranker.Request whose list is bounded.
type scoreRequest struct {
	reranker.Request
	Candidates list[reranker.Candidate] `json:"candidates"`
}

// score answers package remote, whose caller has built the candidates and ranks them itself.
func (s *service) score(ctx context.Context, body scoreRequest) (any, error) {
	request := body.Request
	request.Candidates = body.Candidates
	err := cmp.Or(request.Validate(), checkNames("model", request.Model), checkNames("tenant", request.Tenant))
	if err != nil {
		return nil, err
	}
	result, err := s.scorer.Score(ctx, request)
	if result.Scores == nil {
		result.Scores = []reranker.Score{}
	}
	return result, err
}
