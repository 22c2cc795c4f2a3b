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
	"match2/reranker"
)

// Engine is a reranker.Scorer over every bundle it can find. Its models share one cache and one set of threads.
type Engine struct {
	shared
	models     *registry
	vectors    *vectors
	runsOn     string
	cacheBytes uint64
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
	engine := &Engine{
		shared:     resources,
		models:     newRegistry(home, precision, config.Warn, resources.loadModel),
		vectors:    newVectors(home, resources),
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
	return e.models.use(context.Background(), name, func(*loaded) error { return nil })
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
	var distinct distinct[reranker.Candidate]
	indices := distinct.addAll(request.Candidates)
	request.Candidates = distinct.values
	err = e.models.use(ctx, request.Model, func(m *loaded) (err error) {
		result, err = m.score(ctx, request)
		result.ModelID = hex.EncodeToString(m.bundle.ID[:8])
		return err
	})
	if err != nil {
		return reranker.Result{}, err
	}
	result.Scores = pick(result.Scores, indices)
	return result, nil
}

// EncodeQuery encodes a query before its candidates are known, so that a later Score finds it cached.
// It returns the number of tokens encoded. That is 0 without a cache, or if the model cannot encode a query alone.
func (e *Engine) EncodeQuery(ctx context.Context, query reranker.Query) (tokens int, err error) {
	err = e.models.use(ctx, query.Model, func(m *loaded) error {
		if _, isSplit := m.model.(*split); !isSplit || e.queries.memory == nil {
			return nil
		}
		result, err := m.score(ctx, reranker.Request{Query: query.Text, Tenant: query.Tenant}.Clipped())
		tokens = result.Stats.Tokens
		return err
	})
	return tokens, err
}

// Embed returns all-MiniLM-L6-v2's sentence vector of each text, at unit length, whichever models score.
func (e *Engine) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	return e.EmbedWith(ctx, bundle.EnglishVectors, texts)
}

// EmbedWith is Embed with the sentence encoder of "match2-multilingual", or of "match2-v1", which is Embed's.
// The two give vectors of one width, which cannot be compared with each other.
func (e *Engine) EmbedWith(ctx context.Context, model string, texts []string) ([][]float32, error) {
	return e.vectors.embed(ctx, model, texts)
}

// Explain returns the values inside a Match² model as it scores one candidate.
func (e *Engine) Explain(
	ctx context.Context, model, query string, candidate reranker.Candidate,
) (explanation Explanation, err error) {
	err = e.models.use(ctx, model, func(m *loaded) (err error) {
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
