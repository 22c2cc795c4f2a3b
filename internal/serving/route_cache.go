package serving

import (
	"cmp"
	"context"
	"slices"

	"match2/reranker"
)

// unqueued lets a sweep's requests pass, which must neither take a query's place nor be refused because of queries.
// The memory for bodies bounds them.
func unqueued() (leave func(), err error) { return func() {}, nil }

func checkScope(scope reranker.Scope, models []string) error {
	return cmp.Or(checkNames("scope", scope.Source, scope.Collection, scope.Tenant), checkNames("models", models...))
}

func (s *service) cacheScopes(ctx context.Context, request struct{ Source string }) (any, error) {
	scopes, err := s.engine.Scopes(ctx, request.Source)
	return map[string]any{"scopes": append([]reranker.Scope{}, scopes...)}, err
}

// reconcileRequest is a reranker.ReconcileRequest whose list of models is bounded.
type reconcileRequest struct {
	reranker.ReconcileRequest
	Models list[string] `json:"models"`
}

func (s *service) cacheReconcile(ctx context.Context, body reconcileRequest) (any, error) {
	request := body.ReconcileRequest
	request.Models = body.Models
	if !slices.IsSorted(request.Live) {
		return nil, invalid(`"live" must be in ascending order`)
	}
	if err := checkScope(request.Scope, request.Models); err != nil {
		return nil, err
	}
	return s.engine.Reconcile(ctx, request)
}

// encodeRequest is a reranker.EncodeRequest whose lists are bounded.
type encodeRequest struct {
	Scope      reranker.Scope           `json:"scope"`
	Models     list[string]             `json:"models"`
	Candidates list[reranker.Candidate] `json:"candidates"`
}

func (s *service) cacheEncode(ctx context.Context, body encodeRequest) (any, error) {
	if err := checkScope(body.Scope, body.Models); err != nil {
		return nil, err
	}
	request := reranker.EncodeRequest{Scope: body.Scope, Models: body.Models, Candidates: body.Candidates}
	return struct{}{}, s.engine.Encode(ctx, request)
}

func (s *service) sweep(_ context.Context, request reranker.SweepRequest) (any, error) {
	return s.Sweeper.Answer(request), nil
}
