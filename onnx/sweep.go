package onnx

import (
	"context"
	"encoding/hex"
	"slices"

	"golang.org/x/sync/errgroup"

	"match2/internal/bundle"
	"match2/onnx/internal/store"
	"match2/reranker"
)

// encodings are what a model keeps of one candidate.
type encodings = map[cacheKey][]byte

// warmer is a model that keeps something of a candidate from one query to the next.
type warmer interface {
	// warm takes from the cache what a query would, and encodes the rest.
	warm(ctx context.Context, j *job, candidates []reranker.Candidate) ([]encodings, error)
}

// Scopes implements reranker.Cache.
func (e *Engine) Scopes(_ context.Context, source string) ([]reranker.Scope, error) {
	if e.cache.store == nil {
		return nil, nil
	}
	return e.cache.store.Scopes(source)
}

// Reconcile implements reranker.Cache. It loads no model.
func (e *Engine) Reconcile(
	ctx context.Context, request reranker.ReconcileRequest,
) (result reranker.ReconcileResult, err error) {
	if e.cache.store == nil {
		return reranker.ReconcileResult{Missing: request.Live, Full: true}, nil
	}
	var stored map[string][]int64
	if stored, result.Full, err = e.cache.store.Candidates(request.Scope, request.First, request.Last); err != nil {
		return result, err
	}
	var inUse []string
	for _, name := range request.Models {
		if b, err := e.models.bundleOf(name); err != nil {
			result.ModelError = err.Error()
		} else if b.Kind != bundle.CrossEncoder {
			inUse = append(inUse, storedName(b))
			result.Missing = append(result.Missing, reranker.Without(request.Live, stored[storedName(b)])...)
		}
	}
	slices.Sort(result.Missing)
	result.Missing = slices.Compact(result.Missing)
	// A new model may share encoders with the old one, whose live candidates therefore stay until it has taken over.
	changingModel := len(result.Missing) > 0 && !result.Full || result.ModelError != ""
	for model, ids := range stored {
		if changingModel || slices.Contains(inUse, model) {
			ids = reranker.Without(ids, request.Live)
		}
		if err := e.cache.store.Drop(ctx, store.Owner{Scope: request.Scope, Model: model}, ids); err != nil {
			return result, err
		}
	}
	return result, nil
}

func storedName(b *bundle.Bundle) string { return hex.EncodeToString(b.ID[:]) }

// Encode implements reranker.Cache. It passes over the models that Reconcile reports.
func (e *Engine) Encode(ctx context.Context, request reranker.EncodeRequest) error {
	if e.cache.store == nil {
		return reranker.ErrFull
	}
	candidates := reranker.Request{Candidates: request.Candidates}.Clipped().Candidates
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(e.queue.threads)
	for _, name := range request.Models {
		if b, err := e.models.bundleOf(name); err != nil || b.Kind == bundle.CrossEncoder {
			continue
		}
		for window := range slices.Chunk(candidates, e.device.windowSize()/2) {
			group.Go(func() error {
				return e.models.use(ctx, name, func(m *loaded) error {
					return e.encodeAndStore(ctx, m, request.Scope, window)
				})
			})
		}
	}
	return group.Wait()
}

// encodeAndStore stores the candidates in one transaction.
func (e *Engine) encodeAndStore(
	ctx context.Context, m *loaded, scope reranker.Scope, candidates []reranker.Candidate,
) (err error) {
	defer recoverInto(&err)
	j := e.newJob(reranker.Request{Tenant: scope.Tenant, Followed: true, Background: true}, 0)
	kept, err := m.model.(warmer).warm(ctx, j, candidates)
	if err != nil {
		return err
	}
	stored := make([]store.Candidate, len(candidates))
	for i, candidate := range candidates {
		stored[i] = store.Candidate{ID: candidate.ID(), Encodings: kept[i]}
	}
	err = e.cache.store.Put(store.Owner{Scope: scope, Model: storedName(m.bundle)}, stored)
	if stats := e.cache.store.Stats(); stats.Folder == "" && e.cache.memory != nil {
		// A store in memory counts towards the cache's size.
		e.cache.memory.SetMaximum(e.cacheBytes - min(stats.Bytes, e.cacheBytes/4*3))
	}
	return err
}
