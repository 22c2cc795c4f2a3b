package onnx

import (
	"context"
	"errors"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"match2/internal/bundle"
	"match2/reranker"
)

const (
	// warmQuery is scored against the candidates, so that every kind of model looks up just what it does for a query.
	warmQuery = "a"
	// warmBatch candidates are written before a thread takes more, so that a slow disk loses none.
	warmBatch = 16
)

var (
	errNoCache   = errors.New("nothing can be kept, because MATCH2_CACHE_SIZE and MATCH2_STORE_SIZE are both 0")
	errNotStored = errors.New("the store cannot be written; this scorer's log says why")
)

// Warm implements reranker.Warmer.
func (e *Engine) Warm(ctx context.Context, request reranker.WarmRequest) ([]reranker.Warmth, error) {
	if err := (reranker.Request{Query: warmQuery, Candidates: request.Candidates}).Validate(); err != nil {
		return nil, err
	}
	models, err := e.thatCache(request.Models)
	if err != nil {
		return nil, err
	}
	if e.cache == nil {
		return nil, errNoCache
	}
	before, texts, bytes := e.StoreStats(), e.cache.texts.Load(), e.cache.bytes.Load()
	limited, cancel := context.WithTimeout(ctx, reranker.WarmFor)
	defer cancel()
	warmth, err := e.encodeAhead(limited, models, request.Candidates)
	after := e.StoreStats()
	switch {
	case err != nil && (ctx.Err() != nil || !errors.Is(err, context.DeadlineExceeded)):
		return nil, err
	case after.Failed > before.Failed:
		return nil, errNotStored
	}
	warmth.Unfinished = err != nil || after.Overflowed > before.Overflowed
	// Queries that ran meanwhile count towards the mean, which is why this is an estimate.
	warmth.Bytes = uint64(warmth.Texts) * (e.cache.bytes.Load() - bytes) / max(1, e.cache.texts.Load()-texts)
	if warmth.OnDisk, warmth.Room = e.cache.hasStore(), after.Room; !warmth.OnDisk {
		warmth.Room = e.cache.memoryBytes
	}
	return []reranker.Warmth{warmth}, nil
}

// thatCache leaves out cross-encoders, which read a candidate only together with a query.
func (e *Engine) thatCache(names []string) (models []string, err error) {
	for _, name := range names {
		b, err := e.models.bundleOf(name)
		if err != nil {
			return nil, err
		}
		if b.Kind != bundle.CrossEncoder && !slices.Contains(models, name) {
			models = append(models, name)
		}
	}
	return models, nil
}

func (e *Engine) encodeAhead(ctx context.Context, models []string, candidates []reranker.Candidate) (warmth reranker.Warmth, err error) {
	var mutex sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(max(1, e.threads-1)) // A query that arrives finds a thread free.
	for _, model := range models {
		for batch := range slices.Chunk(candidates, warmBatch) {
			group.Go(func() error {
				result, err := e.Score(ctx, reranker.Request{Model: model, Query: warmQuery, Candidates: batch, Background: true})
				if err != nil {
					return err
				}
				encoded := max(0, result.Stats.EncodedTexts-1) // One is the query.
				mutex.Lock()
				warmth.Texts += result.Stats.CachedTexts + encoded
				warmth.Encoded += encoded
				mutex.Unlock()
				if e.cache.hasStore() {
					return e.cache.disk.Flush(ctx)
				}
				return nil
			})
		}
	}
	err = group.Wait()
	return warmth, err
}

var _ reranker.Warmer = (*Engine)(nil)
