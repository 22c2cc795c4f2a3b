// Package onnx scores candidates with model bundles in ONNX Runtime.
//
// It builds without cgo too, but Open then fails.
package onnx

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"runtime"

	"match2/internal/bundle"
	settings "match2/internal/config"
	"match2/reranker"
)

// Engine is a reranker.Scorer over every bundle it can find. Its models share one cache and one set of threads.
type Engine struct {
	shared
	catalog         *catalog
	models, vectors *registry
	runsOn          string
	cacheBytes      uint64
}

// Open loads ONNX Runtime and the default model. Other models are loaded when first asked for.
func Open(config Config) (*Engine, error) {
	wanted, auto, err := parseDevice(config.Device)
	if err != nil {
		return nil, err
	}
	if config.Home == "" {
		if config.Home, err = settings.Home(); err != nil {
			return nil, err
		}
	}
	engine, err := open(config, wanted)
	if err == nil || !auto {
		return engine, err
	}
	reason := err
	if engine, err = open(config, device{}); err == nil {
		engine.runsOn += fmt.Sprintf(", because CUDA cannot be used: %v", reason)
	}
	return engine, err
}

func open(config Config, on device) (*Engine, error) {
	precision, err := bundle.PrecisionFor(config.Precision, on.cuda)
	if err != nil {
		return nil, err
	}
	on.memory, on.profile = cmp.Or(config.GPUBytes, defaultGPUBytes), config.Profile
	home := bundle.Home(config.Home)
	if err := startRuntime(home, config.Library, on.cuda); err != nil {
		return nil, err
	}
	resources := shared{
		device:  on,
		queue:   newQueue(cmp.Or(config.Threads, runtime.GOMAXPROCS(0))),
		cache:   newCache(config.CacheBytes, openStore(config)),
		queries: newCache(min(config.CacheBytes, queryBytes), nil),
	}
	for class := range resources.slots {
		resources.slots[class] = make(chan struct{}, max(4, 2*resources.queue.threads))
	}
	bundles := &catalog{home: home, precision: precision}
	engine := &Engine{
		shared:     resources,
		catalog:    bundles,
		models:     newRegistry(bundles.open, resources.loadModel, config.Warn),
		vectors:    newRegistry(home.Vectors, resources.loadForVectors, config.Warn),
		runsOn:     on.String(),
		cacheBytes: config.CacheBytes,
	}
	if err := engine.Load(reranker.DefaultModel); err != nil {
		return nil, errors.Join(err, engine.Close())
	}
	return engine, nil
}

// Device says, for a log, where the encoders run and why.
func (e *Engine) Device() string { return e.runsOn }

// Load loads a model now, so that its first query need not wait.
func (e *Engine) Load(name string) error {
	return e.use(context.Background(), name, func(*loaded) error { return nil })
}

// AddBundle loads the bundle in a folder, as the model of the given name.
func (e *Engine) AddBundle(name, folder string) error {
	if err := e.catalog.add(name, folder); err != nil {
		return err
	}
	return e.Load(name)
}

func (e *Engine) use(ctx context.Context, model string, use func(*loaded) error) error {
	return e.models.use(ctx, cmp.Or(model, reranker.DefaultModel), use)
}

// Models implements reranker.Scorer. A bundle that cannot be read has no ID.
func (e *Engine) Models(context.Context) (models []reranker.Model, _ error) {
	for _, name := range e.catalog.names() {
		described := reranker.Model{Name: name}
		b, err := e.models.bundleOf(name)
		if errors.Is(err, reranker.ErrUnknownModel) {
			continue // It has not been fetched.
		}
		if err == nil {
			described.ID, described.Kind, described.Threshold = hex.EncodeToString(b.ID[:8]), b.Kind, b.Threshold
			described.Multilingual = b.Multilingual()
		}
		models = append(models, described)
	}
	return models, nil
}

// Score implements reranker.Scorer.
func (e *Engine) Score(ctx context.Context, request reranker.Request) (reranker.Result, error) {
	if err := request.Validate(); err != nil {
		return reranker.Result{}, err
	}
	return reranker.ScoreClipped(request, func(request reranker.Request) (reranker.Result, error) {
		return e.score(ctx, request)
	})
}

func (e *Engine) score(ctx context.Context, request reranker.Request) (result reranker.Result, err error) {
	// Equal candidates are scored once, so that they tie exactly.
	given, indices := request.Candidates, map[reranker.Candidate]int{}
	request.Candidates = nil
	for _, candidate := range given {
		if _, seen := indices[candidate]; !seen {
			indices[candidate] = len(request.Candidates)
			request.Candidates = append(request.Candidates, candidate)
		}
	}
	err = e.use(ctx, request.Model, func(m *loaded) (err error) {
		result, err = m.score(ctx, request)
		result.ModelID = hex.EncodeToString(m.bundle.ID[:8])
		return err
	})
	if err != nil {
		return reranker.Result{}, err
	}
	scores := make([]reranker.Score, len(given))
	for i, candidate := range given {
		scores[i] = result.Scores[indices[candidate]]
	}
	result.Scores = scores
	return result, nil
}

// EncodeQuery encodes a query before its candidates are known, so that a later Score finds it cached.
// It returns the number of tokens encoded. That is 0 without a cache, or if the model cannot encode a query alone.
func (e *Engine) EncodeQuery(ctx context.Context, query reranker.Query) (tokens int, err error) {
	err = e.use(ctx, query.Model, func(m *loaded) error {
		s, isSplit := m.model.(*split)
		if !isSplit || e.queries.memory == nil {
			return nil
		}
		// The search needs a core too. If it ends first, Score starts the encoders that remain.
		inTurn := e.queue.threads <= len(s.encoders)
		q, err := s.startQuery(ctx, reranker.Request{Query: query.Text, Tenant: query.Tenant}.Clipped(), inTurn)
		if err == nil {
			err = q.finish()
			tokens = q.stats.Tokens
		}
		return err
	})
	return tokens, err
}

// Explain returns the values inside a Match² model as it scores one candidate.
func (e *Engine) Explain(
	ctx context.Context, model, query string, candidate reranker.Candidate,
) (explanation Explanation, err error) {
	err = e.use(ctx, model, func(m *loaded) (err error) {
		s, isSplit := m.model.(*split)
		if !isSplit || s.bundle.Kind != bundle.Split || len(s.answers) == 0 {
			return fmt.Errorf("%w: model %q has no matching patterns to show; only a split model does",
				reranker.ErrInvalid, model)
		}
		request := reranker.Request{Query: query, Candidates: []reranker.Candidate{candidate}}
		result, err := reranker.ScoreClipped(request, func(clipped reranker.Request) (_ reranker.Result, err error) {
			explanation, err = s.explain(ctx, clipped)
			score := reranker.Score{AnswerUsed: len(explanation.AnswerTokens) > 0, Cut: explanation.Cut}
			return reranker.Result{Scores: []reranker.Score{score}}, err
		})
		if err == nil {
			explanation.Cut = result.Scores[0].Cut
		}
		return err
	})
	return explanation, err
}

// Close waits for running requests, and frees the models, the cache and the store.
func (e *Engine) Close() error {
	e.models.close()
	e.vectors.close()
	e.cache.close()
	e.queries.close()
	return nil
}

// StoreStats are zero without a store.
func (e *Engine) StoreStats() reranker.StoreStats {
	if e.cache.store == nil {
		return reranker.StoreStats{}
	}
	return e.cache.store.Stats()
}

var (
	_ reranker.Scorer = (*Engine)(nil)
	_ reranker.Cache  = (*Engine)(nil)
)
