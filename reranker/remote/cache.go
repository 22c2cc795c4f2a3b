package remote

import (
	"context"
	"net/http"

	"match2/reranker"
)

// Cache is one replica's reranker.Cache.
type Cache struct {
	scorer  *Scorer
	replica *replica
}

var _ reranker.Cache = Cache{}

// Caches returns that of each replica, in the order of Replicas.
func (s *Scorer) Caches() (caches []Cache) {
	for _, r := range s.replicas {
		caches = append(caches, Cache{s, r})
	}
	return caches
}

// ReplicaOf returns a function that gives the index of the replica whose shard a candidate is in.
// A down replica's shard is not reassigned, because the others may lack the capacity.
func (s *Scorer) ReplicaOf() func(reranker.Candidate) int {
	hash := newHash(s.replicas)
	return func(candidate reranker.Candidate) int { return hash(keyOf(candidate)) }
}

// Address has no user name or password.
func (c Cache) Address() string { return c.replica.address }

func (c Cache) post(ctx context.Context, path string, message, reply any) error {
	ctx, cancel := withDefaultTimeout(ctx, 0)
	defer cancel()
	return c.scorer.send(ctx, c.replica, http.MethodPost, path, message, reply)
}

// Scopes implements reranker.Cache.
func (c Cache) Scopes(ctx context.Context, source string) ([]reranker.Scope, error) {
	var reply struct{ Scopes []reranker.Scope }
	err := c.post(ctx, "/cache/scopes", map[string]string{"source": source}, &reply)
	return reply.Scopes, err
}

// Reconcile implements reranker.Cache.
func (c Cache) Reconcile(
	ctx context.Context, request reranker.ReconcileRequest,
) (result reranker.ReconcileResult, err error) {
	err = c.post(ctx, "/cache/reconcile", request, &result)
	return result, err
}

// Encode implements reranker.Cache.
func (c Cache) Encode(ctx context.Context, request reranker.EncodeRequest) error {
	return c.post(ctx, "/cache/encode", request, &struct{}{})
}

// Sweep asks about a collection that the replica follows by itself.
func (c Cache) Sweep(ctx context.Context, request reranker.SweepRequest) (report reranker.SweepReport, err error) {
	err = c.post(ctx, "/sweep", request, &report)
	return report, err
}
