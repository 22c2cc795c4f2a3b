// Package module is reranker-match2, the Weaviate module: arguments in, answers read, scores out.
package module

import (
	"context"
	"fmt"
	"io"
	"runtime"
	"slices"
	"sync"
	"time"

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

// OpenScorer returns the scorer that the variables ask for. If it is an io.Closer, it is closed with the module.
type OpenScorer func(config.Env, logrus.FieldLogger) (reranker.Scorer, error)

// localScorer is a scorer in this process.
type localScorer interface {
	Load(model string) error
	EncodeQuery(ctx context.Context, query reranker.Query) (tokens int, err error)
}

type module struct {
	host       func() hook.Host
	openScorer OpenScorer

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
	exposures *exposure.Log

	shadows    *semaphore.Weighted // those that are waiting or running
	shadowTurn sync.Mutex

	sweeper         *sweep.Sweeper
	sweeping        sync.WaitGroup
	authenticate    hook.Authenticate
	allowsAnonymous bool

	// Background work runs until the module is closed.
	lifetime context.Context
	stop     func()
}

// New returns the module. openScorer is called once, when Weaviate starts it.
func New(host func() hook.Host, openScorer OpenScorer) hook.Module {
	lifetime, stop := context.WithCancel(context.Background())
	return &module{
		host: host, openScorer: openScorer, lifetime: lifetime, stop: stop,
		ahead:   semaphore.NewWeighted(int64(runtime.GOMAXPROCS(0))),
		shadows: semaphore.NewWeighted(1 + shadowBacklog),
		html:    document.NewHTMLCache(),
	}
}

func (m *module) Name() string { return hook.Name }

func (m *module) Type() modulecapabilities.ModuleType { return modulecapabilities.Text2TextReranker }

func (m *module) Init(_ context.Context, params moduletools.ModuleInitParams) error {
	m.log = params.GetLogger().WithField("module", hook.Name)
	env, err := config.Load()
	if err != nil {
		return err
	}
	if env.ExposureLog != "" {
		if m.exposures, err = exposure.OpenLog(env.ExposureLog); err != nil {
			return fmt.Errorf("MATCH2_EXPOSURE_LOG must name a file that can be written: %w", err)
		}
	}
	scorer, err := m.openScorer(env, m.log)
	if err != nil {
		return err
	}
	registerer := params.GetMetricsRegisterer()
	m.node = params.GetConfig().Cluster.Hostname
	m.allowsAnonymous = params.GetConfig().Authentication.AnonymousAccess.Enabled
	m.local, _ = scorer.(localScorer)
	m.closer, _ = scorer.(io.Closer)
	m.remote, _ = scorer.(*remote.Scorer)
	m.scorer = serving.Measure(scorer, registerer)
	m.queue = serving.NewQueue(env.QueueSize, registerer)
	m.metrics = newMetrics(registerer)
	m.sweeper = m.newSweeper(scorer)
	return registerer.Register(m.sweeper)
}

func (m *module) Close() error {
	m.stop()
	m.sweeping.Wait()
	m.html.Close()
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
	ctx, cancel := context.WithTimeout(context.Background(), time.Second) // A client may be waiting to connect.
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
