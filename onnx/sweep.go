package onnx

import (
	"context"
	"encoding/hex"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"match2/internal/bundle"
	"match2/onnx/internal/store"
	"match2/reranker"
)

// sweepBatch candidates are encoded on one thread, and stored in one transaction.
const sweepBatch = 32

// warmer is a model that keeps something of a candidate from one query to the next.
type warmer interface {
	// warm gets from the cache what a query would, and encodes the rest into it in the background.
	warm(ctx context.Context, into *cache, tenant string, candidates []reranker.Candidate) error
}

func (m *split) warm(ctx context.Context, into *cache, tenant string, candidates []reranker.Candidate) error {
	j := &job{shared: m.shared, tenant: tenant, background: true}
	j.cache = into
	return m.withCandidates(ctx, j, candidates, func(_, _ []*text) error { return nil })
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
	group.SetLimit(e.workers.threads)
	for _, name := range request.Models {
		if b, err := e.models.bundleOf(name); err != nil || b.Kind == bundle.CrossEncoder {
			continue
		}
		for chunk := range slices.Chunk(candidates, sweepBatch) {
			group.Go(func() error {
				return e.models.use(ctx, name, func(m *loaded) error {
					return e.encodeAndStore(ctx, m, request.Scope, chunk)
				})
			})
		}
	}
	return group.Wait()
}

func (e *Engine) encodeAndStore(
	ctx context.Context, m *loaded, scope reranker.Scope, candidates []reranker.Candidate,
) (err error) {
	if err := e.workers.warmers.Acquire(ctx, 1); err != nil {
		return err
	}
	defer e.workers.warmers.Release(1)
	// A panic here would crash Weaviate.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("encoding failed: %v", cause)
		}
	}()
	model, into := m.model.(warmer), *e.cache
	into.batch = &batch{all: map[cacheKey][]byte{}, used: map[cacheKey][]byte{}}
	if err := model.warm(ctx, &into, scope.Tenant, candidates); err != nil {
		return err
	}
	// Now each candidate finds its encodings in the batch, which shows which ones it uses.
	stored := make([]store.Candidate, len(candidates))
	for i, candidate := range candidates {
		into.batch.used = map[cacheKey][]byte{}
		if err := model.warm(ctx, &into, scope.Tenant, candidates[i:i+1]); err != nil {
			return err
		}
		stored[i] = store.Candidate{ID: candidate.ID(), Encodings: into.batch.used}
	}
	err = e.cache.store.Put(store.Owner{Scope: scope, Model: storedName(m.bundle)}, stored)
	if stats := e.cache.store.Stats(); stats.Folder == "" && e.cache.memory != nil {
		// A store in memory counts towards the cache's size.
		e.cache.memory.SetMaximum(e.cacheBytes - min(stats.Bytes, e.cacheBytes/4*3))
	}
	return err
}

// batch holds the encodings of the candidates that a sweep is storing. A nil batch holds nothing.
type batch struct {
	mutex     sync.Mutex
	all, used map[cacheKey][]byte
}

func (b *batch) get(key cacheKey) encoding {
	if b == nil {
		return nil
	}
	b.mutex.Lock()
	e := b.all[key]
	b.mutex.Unlock()
	b.put(key, e)
	return e
}

func (b *batch) put(key cacheKey, e encoding) {
	if b != nil && e != nil {
		b.mutex.Lock()
		defer b.mutex.Unlock()
		b.all[key], b.used[key] = e, e
	}
}
