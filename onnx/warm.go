package onnx

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"match2/internal/bundle"
	"match2/reranker"
)

const (
	// warmQuery lets candidates be checked as a query's are.
	warmQuery = "a"
	// warmBatch candidates are written before a thread takes more, so that a slow disk loses none.
	warmBatch = 16
)

var (
	errNoCache   = errors.New("nothing can be kept, because MATCH2_CACHE_SIZE and MATCH2_STORE_SIZE are both 0")
	errNotStored = errors.New("the store cannot be written; this scorer's log says why")
)

// keeper is a model that keeps something of a candidate from one query to the next.
type keeper interface {
	// warm caches what a query would, in the background, and says how many bytes that is.
	warm(ctx context.Context, tenant string, candidates []reranker.Candidate) (stats reranker.Stats, bytes int, err error)
}

// Warm implements reranker.Warmer.
func (e *Engine) Warm(ctx context.Context, request reranker.WarmRequest) ([]reranker.WarmReport, error) {
	scored := reranker.Request{Query: warmQuery, Candidates: request.Candidates}
	if err := scored.Validate(); err != nil {
		return nil, err
	}
	models, err := e.thatCache(request.Models)
	if err != nil {
		return nil, err
	}
	if e.cache == nil {
		return nil, errNoCache
	}
	before := e.StoreStats()
	limited, cancel := context.WithTimeout(ctx, reranker.WarmTime)
	defer cancel()
	warmth, err := e.encodeAhead(limited, models, request.Tenant, scored.Clipped().Candidates)
	after := e.StoreStats()
	switch {
	case err != nil && (ctx.Err() != nil || !errors.Is(err, context.DeadlineExceeded)):
		return nil, err
	case after.Failed > before.Failed:
		return nil, errNotStored
	}
	warmth.Unfinished = err != nil || after.Overflowed > before.Overflowed
	if warmth.OnDisk, warmth.Room = e.cache.hasStore(), after.Room; !warmth.OnDisk {
		warmth.Room = e.cache.memoryBytes
	}
	return []reranker.WarmReport{warmth}, nil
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

func (e *Engine) encodeAhead(ctx context.Context, models []string, tenant string, candidates []reranker.Candidate) (warmth reranker.WarmReport, err error) {
	var mutex sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(e.workers.threads)
	for _, name := range models {
		for batch := range slices.Chunk(candidates, warmBatch) {
			group.Go(func() error {
				stats, bytes, err := e.keep(ctx, name, tenant, batch)
				mutex.Lock()
				warmth.Texts += stats.CachedTexts + stats.EncodedTexts
				warmth.Encoded += stats.EncodedTexts
				warmth.Bytes += uint64(bytes)
				mutex.Unlock()
				if err != nil || !e.cache.hasStore() {
					return err
				}
				return e.cache.disk.Flush(ctx)
			})
		}
	}
	err = group.Wait()
	return warmth, err
}

func (e *Engine) keep(ctx context.Context, name, tenant string, candidates []reranker.Candidate) (stats reranker.Stats, bytes int, err error) {
	if err := e.workers.warmers.Acquire(ctx, 1); err != nil {
		return stats, 0, err
	}
	defer e.workers.warmers.Release(1)
	// No request's handler is above this goroutine, so a panic would end the database that hosts us.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("warming failed: %v", cause)
		}
	}()
	// Even reading what is already stored waits until queries leave a thread free.
	if err := e.workers.each(ctx, 1, priorityBackground, func(int) error { return nil }); err != nil {
		return stats, 0, err
	}
	err = e.models.use(ctx, name, func(m *loaded) (err error) {
		if k, keeps := m.model.(keeper); keeps {
			stats, bytes, err = k.warm(ctx, tenant, candidates)
		}
		return err
	})
	return stats, bytes, err
}

func (m *split) warm(ctx context.Context, tenant string, candidates []reranker.Candidate) (_ reranker.Stats, bytes int, err error) {
	j := &job{shared: m.shared, tenant: tenant, background: true}
	err = m.withCandidates(ctx, j, candidates, func(questions, answers []*text) error {
		var texts distinct[*text]
		texts.addAll(slices.Concat(questions, answers))
		for _, t := range slices.DeleteFunc(texts.values, (*text).empty) {
			for _, e := range t.encodings {
				bytes += len(e)
			}
		}
		return nil
	})
	return j.stats, bytes, err
}
