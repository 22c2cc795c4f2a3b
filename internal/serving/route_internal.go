package serving

import (
	"cmp"
	"context"
	"slices"

	"match2/reranker"
)

// score answers package remote, whose caller has built the candidates and ranks them itself.
func (s *service) score(ctx context.Context, request reranker.Request) (any, error) {
	err := cmp.Or(request.Validate(), checkNames("model", request.Model), checkNames("tenant", request.Tenant))
	if err != nil {
		return nil, err
	}
	result, err := s.scorer.Score(ctx, request)
	result.Scores = append([]reranker.Score{}, result.Scores...) // not null
	return result, err
}

func checkScope(scope reranker.Scope, models []string) error {
	return cmp.Or(checkNames("scope", scope.Source, scope.Collection, scope.Tenant), checkNames("models", models...))
}

func (s *service) cacheScopes(ctx context.Context, request struct{ Source string }) (any, error) {
	scopes, err := s.engine.Scopes(ctx, request.Source)
	return map[string]any{"scopes": append([]reranker.Scope{}, scopes...)}, err
}

func (s *service) cacheReconcile(ctx context.Context, request reranker.ReconcileRequest) (any, error) {
	if !slices.IsSorted(request.Live) {
		return nil, invalid(`"live" must be in ascending order`)
	}
	if err := checkScope(request.Scope, request.Models); err != nil {
		return nil, err
	}
	return s.engine.Reconcile(ctx, request)
}

func (s *service) cacheEncode(ctx context.Context, request reranker.EncodeRequest) (any, error) {
	if len(request.Candidates) > reranker.MaxCandidates {
		return nil, errTooMany
	}
	if err := checkScope(request.Scope, request.Models); err != nil {
		return nil, err
	}
	return struct{}{}, s.engine.Encode(ctx, request)
}

func (s *service) sweep(_ context.Context, request reranker.SweepRequest) (any, error) {
	return s.Sweeper.Answer(request), nil
}
