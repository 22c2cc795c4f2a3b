// Package module is reranker-match2, the Weaviate module: arguments in, answers read, scores out.
package module

import (
	"context"
	"fmt"
	"io"
	"runtime"
	"slices"
	"sync"

	"github.com/sirupsen/logrus"
	"github.com/weaviate/weaviate/entities/modulecapabilities"
	"github.com/weaviate/weaviate/entities/moduletools"
	"golang.org/x/sync/semaphore"

	"match2/internal/config"
	"match2/internal/document"
	"match2/internal/serving"
	"match2/internal/serving/exposure"
	"match2/internal/sweep"
	"match2/module/hook"
	"match2/reranker"
	"match2/reranker/remote"
)

// Config is what the module runs on.
type Config struct {
	Scorer      reranker.Scorer // closed with the module, if it is an io.Closer
	QueueSize   int
	ExposureLog string // a file, or empty for none
}

// localScorer is a scorer in this process.
type localScorer interface {
	Load(model string) error
	EncodeQuery(ctx context.Context, query reranker.Query) (tokens int, err error)
}

type module struct {
	host      func() hook.Host
	configure func(logrus.FieldLogger) (Config, error)

	log       logrus.FieldLogger
	node      string
	scorer    *serving.Measured
	local     localScorer
	remote    *remote.Scorer
	closer    io.Closer
	queue     *serving.Queue
	ahead     *semaphore.Weighted
	html      *document.HTMLCache
	metrics   metrics
	shadows   chan shadowWork
	exposures *exposure.Log

	sweeper         *sweep.Sweeper
	authenticate    hook.Authenticate
	allowsAnonymous bool

	// Background work runs until the module is closed.
	lifetime   context.Context
	stop       func()
	background sync.WaitGroup
}

// New returns the module. configure is called once, when Weaviate starts it.
func New(host func() hook.Host, configure func(logrus.FieldLogger) (Config, error)) hook.Module {
	m := &module{host: host, configure: configure}
	m.lifetime, m.stop = context.WithCancel(context.Background())
	return m
}

func (m *module) Name() string { return hook.Name }

func (m *module) Type() modulecapabilities.ModuleType { return modulecapabilities.Text2TextReranker }

func (m *module) Init(_ context.Context, params moduletools.ModuleInitParams) error {
	m.log = params.GetLogger().WithField("module", hook.Name)
	config, err := m.configure(m.log)
	if err != nil {
		return err
	}
	if config.ExposureLog != "" {
		if m.exposures, err = exposure.OpenLog(config.ExposureLog); err != nil {
			return fmt.Errorf("MATCH2_EXPOSURE_LOG must name a file that can be written: %w", err)
		}
	}
	registerer := params.GetMetricsRegisterer()
	m.node = params.GetConfig().Cluster.Hostname
	m.allowsAnonymous = params.GetConfig().Authentication.AnonymousAccess.Enabled
	m.local, _ = config.Scorer.(localScorer)
	m.closer, _ = config.Scorer.(io.Closer)
	m.remote, _ = config.Scorer.(*remote.Scorer)
	m.scorer = serving.Measure(config.Scorer, registerer)
	m.queue = serving.NewQueue(config.QueueSize, registerer)
	m.ahead = semaphore.NewWeighted(int64(runtime.GOMAXPROCS(0)))
	m.html = document.NewHTMLCache()
	m.metrics = newMetrics(registerer)
	m.shadows = make(chan shadowWork, shadowBacklog)
	m.background.Go(func() { m.runShadows(m.lifetime) })
	m.sweeper = m.newSweeper(config)
	return registerer.Register(m.sweeper)
}

func (m *module) Close() error {
	m.stop()
	m.background.Wait()
	if m.html != nil {
		m.html.Close()
	}
	if m.closer != nil {
		return m.closer.Close()
	}
	return nil
}

// MetaInfo never fails: clients call /v1/meta to connect, and must not need the scorer for that.
func (m *module) MetaInfo() (map[string]any, error) {
	meta := map[string]any{"name": "Match2", "version": config.Release}
	if m.remote == nil {
		if models, err := m.models(context.Background()); err != nil {
			meta["error"] = err.Error()
		} else {
			meta["models"] = models
		}
		return meta, nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), listModelsTimeout)
	defer cancel()
	// The doctor may run where the replicas cannot be reached, so the node asks each of them.
	statuses := m.remote.Statuses(ctx)
	meta["replicas"], meta["replicaStatus"] = m.remote.Replicas(), statuses
	if at := slices.IndexFunc(statuses, func(s remote.Status) bool { return s.Error == "" }); at >= 0 {
		meta["models"] = statuses[at].Models
	} else {
		meta["error"] = statuses[0].Error
	}
	return meta, nil
}

func (m *module) AdditionalProperties() map[string]modulecapabilities.AdditionalProperty {
	return map[string]modulecapabilities.AdditionalProperty{hook.Field: {
		GraphQLNames:           []string{hook.Field},
		GraphQLFieldFunction:   rerankField,
		GraphQLExtractFunction: extractArguments,
		SearchFunctions:        modulecapabilities.AdditionalSearch{ExploreGet: m.rerank, ExploreList: m.rerank},
	}}
}

var (
	_ modulecapabilities.ModuleWithClose        = (*module)(nil)
	_ modulecapabilities.ModuleWithHTTPHandlers = (*module)(nil)
	_ modulecapabilities.MetaProvider           = (*module)(nil)
	_ modulecapabilities.AdditionalProperties   = (*module)(nil)
)
