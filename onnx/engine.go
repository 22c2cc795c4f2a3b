// Package onnx scores candidates with model bundles in ONNX Runtime.
//
// It builds without cgo too, but Open then fails.
package onnx

import (
	"cmp"
	"context"
	"fmt"
	"runtime"

	"match2/internal/bundle"
	"match2/reranker"
)

// Engine is a reranker.Scorer over every bundle it can find. Its models share one cache and one set of threads.
type Engine struct {
	models  *registry
	cache   *cache
	workers *workers
	device  string
}

// Open loads ONNX Runtime and the default model. Other models are loaded when first asked for.
func Open(config Config) (*Engine, error) {
	wanted, auto, err := parseDevice(config.Device)
	if err != nil {
		return nil, err
	}
	if config.Home, err = config.home(); err != nil {
		return nil, err
	}
	engine, err := open(config, wanted)
	if err == nil || !auto {
		return engine, err
	}
	reason := err
	if engine, err = open(config, device{}); err == nil {
		engine.device += fmt.Sprintf(", because CUDA cannot be used: %v", reason)
	}
	return engine, err
}

func open(config Config, on device) (*Engine, error) {
	precision, err := bundle.PrecisionFor(config.Precision, on.cuda)
	if err != nil {
		return nil, err
	}
	on.memory = cmp.Or(config.GPUBytes, defaultGPUBytes)
	home := bundle.Home(config.Home)
	if err := startRuntime(home, config.Library, on.cuda); err != nil {
		return nil, err
	}
	cache, workers := newCache(config.CacheBytes).backedBy(config.Store), newWorkers(cmp.Or(config.Threads, runtime.GOMAXPROCS(0)))
	models := newRegistry(home, precision, config.Warn, func(b *bundle.Bundle) (model, error) { return load(b, on, workers, cache) })
	engine := &Engine{models: models, cache: cache, workers: workers, device: on.String()}
	if err := engine.Load(reranker.DefaultModel); err != nil {
		cache.close()
		return nil, err
	}
	return engine, nil
}

// Device says, for a log, where the encoders run and why.
func (e *Engine) Device() string { return e.device }

// Load loads a model now, so that its first query need not wait.
func (e *Engine) Load(name string) error {
	return e.models.use(name, func(model) error { return nil })
}

// AddBundle loads the bundle in a folder, as the model of the given name.
func (e *Engine) AddBundle(name, folder string) error {
	if err := e.models.add(name, folder); err != nil {
		return err
	}
	return e.Load(name)
}

// Models implements reranker.Scorer.
func (e *Engine) Models(context.Context) ([]reranker.Model, error) { return e.models.describe(), nil }

// Score implements reranker.Scorer.
func (e *Engine) Score(ctx context.Context, request reranker.Request) (result reranker.Result, err error) {
	if err := request.Validate(); err != nil {
		return result, err
	}
	request = request.Clipped()
	// Equal candidates are scored once, so that they tie exactly.
	var distinct distinct[reranker.Candidate]
	places := distinct.addAll(request.Candidates)
	request.Candidates = distinct.values
	err = e.models.use(request.Model, func(m model) (err error) {
		result, err = m.score(ctx, request)
		return err
	})
	if err != nil {
		return reranker.Result{}, err
	}
	result.Scores = pick(result.Scores, places)
	return result, nil
}

// Embed returns the default model's sentence vector of each text, at unit length.
func (e *Engine) Embed(ctx context.Context, texts []string) (vectors [][]float32, err error) {
	err = e.useSplit(reranker.DefaultModel, func(m *split) (err error) {
		vectors, err = m.embed(ctx, texts)
		return err
	})
	return vectors, err
}

// Explain returns the values inside a Match² model as it scores one candidate.
func (e *Engine) Explain(ctx context.Context, model, query string, candidate reranker.Candidate) (explanation Explanation, err error) {
	err = e.useSplit(model, func(m *split) (err error) {
		explanation, err = m.explain(ctx, query, candidate)
		return err
	})
	return explanation, err
}

func (e *Engine) useSplit(name string, use func(*split) error) error {
	return e.models.use(name, func(m model) error {
		s, isSplit := m.(*split)
		if !isSplit {
			return fmt.Errorf("%w: model %q has no matching patterns or sentence vectors to show; only a split model does", reranker.ErrInvalid, name)
		}
		return use(s)
	})
}

// Close waits for running requests, frees the models, and writes what is queued for the store.
func (e *Engine) Close() error {
	e.models.close()
	e.cache.close()
	return nil
}

// StoreStats are zero without a store.
func (e *Engine) StoreStats() reranker.StoreStats {
	if !e.cache.hasStore() {
		return reranker.StoreStats{}
	}
	return reranker.StoreStats(e.cache.disk.Stats())
}

var (
	_ reranker.Scorer = (*Engine)(nil)
	_ reranker.Warmer = (*Engine)(nil)
)
