package serving

import (
	"cmp"
	"context"
	"crypto/subtle"
	"log/slog"
	"net/http"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"match2/internal/config"
	"match2/internal/serving/cohere"
	"match2/internal/sweep"
	"match2/reranker"
)

// Engine scores candidates and embeds texts.
type Engine interface {
	reranker.Scorer
	reranker.Cache
	EmbedWith(ctx context.Context, model string, texts []string) ([][]float32, error)
}

// ServiceConfig holds what a service needs besides its engine.
type ServiceConfig struct {
	APIKey    string // empty lets everyone in
	QueueSize int
	Log       *slog.Logger
	// Sweeper is the service's own, which the caller runs. It may be nil.
	Sweeper *sweep.Sweeper
	// Lookup is set if the service follows a collection. It returns its questions that have these texts.
	Lookup func(ctx context.Context, texts []string) (map[string][]reranker.Document, error)
}

type service struct {
	ServiceConfig
	engine     Engine
	scorer     reranker.Scorer
	queue      *Queue
	bodyMemory *bodyMemory
}

// NewHandler returns the service's routes.
func NewHandler(engine Engine, config ServiceConfig) http.Handler {
	registry := prometheus.NewRegistry()
	config.Sweeper = cmp.Or(config.Sweeper, sweep.New(sweep.Config{}))
	registry.MustRegister(
		config.Sweeper, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	s := &service{
		ServiceConfig: config,
		engine:        engine,
		scorer:        Measure(engine, registry),
		queue:         NewQueue(config.QueueSize, registry),
		bodyMemory:    newBodyMemory(),
	}
	requests := promauto.With(registry).NewCounterVec(prometheus.CounterOpts{
		Name: "match2_requests_total", Help: "The service's requests, by route and status code.",
	}, []string{"route", "code"})

	mux := http.NewServeMux()
	for route, handler := range s.routes(registry) {
		counter := requests.MustCurryWith(prometheus.Labels{"route": strings.Fields(route)[1]})
		mux.Handle(route, promhttp.InstrumentHandlerCounter(counter, s.authenticated(handler)))
	}
	// The health checks need no key.
	mux.HandleFunc("GET /.well-known/ready", s.ready)
	mux.HandleFunc("GET /.well-known/live", func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusNoContent)
	})
	return mux
}

// ready keeps a load balancer away until a followed collection has been read, for which queries would wait.
// A sweep that failed counts too, because Weaviate starts only once its reranker is ready.
func (s *service) ready(w http.ResponseWriter, _ *http.Request) {
	if s.Lookup != nil && s.Sweeper.Answer(reranker.SweepRequest{}).Compared == 0 {
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	w.WriteHeader(http.StatusNoContent)
}

// routes are those behind the key. docs/openapi.yaml describes each.
func (s *service) routes(metrics prometheus.Gatherer) map[string]http.Handler {
	return map[string]http.Handler{
		"POST " + cohere.Path: endpoint(s, s.queue, s.rerank),
		"POST /v1/rerank":     endpoint(s, s.queue, s.rerankV1),
		"POST /rerank":        endpoint(s, s.queue, s.rerankShared),
		"POST /score":         endpoint(s, s.queue, s.score),
		"POST /vectors":       endpoint(s, s.queue, s.vectors),
		"GET /meta":           http.HandlerFunc(s.meta),
		"GET /metrics":        promhttp.HandlerFor(metrics, promhttp.HandlerOpts{}),
		// A sweep must neither take a query's place in the queue, nor be refused because of queries.
		"POST /cache/scopes":    endpoint(s, nil, s.cacheScopes),
		"POST /cache/reconcile": endpoint(s, nil, s.cacheReconcile),
		"POST /cache/encode":    endpoint(s, nil, s.cacheEncode),
		"POST /sweep":           endpoint(s, nil, s.sweep),
	}
}

func (s *service) authenticated(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Weaviate's transformers modules send no token, but a password in their URL arrives as basic authentication.
		_, key, isBasic := r.BasicAuth()
		if !isBasic {
			_, key, _ = strings.Cut(r.Header.Get("Authorization"), " ")
		}
		if s.APIKey != "" && subtle.ConstantTimeCompare([]byte(key), []byte(s.APIKey)) != 1 {
			w.Header().Set("WWW-Authenticate", "Bearer")
			s.respond(w, r, nil, errKey)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func (s *service) meta(w http.ResponseWriter, r *http.Request) {
	models, err := s.engine.Models(r.Context())
	s.respond(w, r, map[string]any{"name": "match2", "version": config.Release, "models": models}, err)
}
