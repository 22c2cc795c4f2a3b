package serving

import (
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
	"match2/reranker"
)

// Engine scores candidates and embeds texts.
type Engine interface {
	reranker.Scorer
	Embed(ctx context.Context, texts []string) ([][]float32, error)
}

// ServiceConfig holds what a service needs besides its engine.
type ServiceConfig struct {
	APIKey    string // empty lets everyone in
	QueueSize int
	Log       *slog.Logger
}

type service struct {
	ServiceConfig
	engine Engine
	scorer reranker.Scorer
	queue  *Queue
}

// NewHandler returns the service's routes.
func NewHandler(engine Engine, config ServiceConfig) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	s := &service{config, engine, Measured(engine, registry), NewQueue(config.QueueSize, registry)}
	requests := promauto.With(registry).NewCounterVec(
		prometheus.CounterOpts{Name: "match2_requests_total", Help: "Requests by route and status."}, []string{"route", "code"})

	mux := http.NewServeMux()
	for route, handler := range map[string]http.Handler{
		"POST /v2/rerank": endpoint(s, s.cohereRerank),
		"POST /rerank":    endpoint(s, s.transformersRerank),
		"POST /vectors":   endpoint(s, s.vectors),
		"POST /warm":      endpoint(s, s.warm),
		"GET /meta":       http.HandlerFunc(s.meta),
		"GET /metrics":    promhttp.HandlerFor(registry, promhttp.HandlerOpts{}),
	} {
		counter := requests.MustCurryWith(prometheus.Labels{"route": strings.Fields(route)[1]})
		mux.Handle(route, promhttp.InstrumentHandlerCounter(counter, s.authenticated(handler)))
	}
	// The service listens only once its models are loaded, so whenever it answers it is ready.
	for _, route := range []string{"GET /.well-known/ready", "GET /.well-known/live"} {
		mux.HandleFunc(route, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })
	}
	return mux
}

func (s *service) authenticated(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Weaviate's transformers modules set no header, but a password in their URL arrives as basic authentication.
		_, key, isBasic := r.BasicAuth()
		if !isBasic {
			_, key, _ = strings.Cut(r.Header.Get("Authorization"), " ")
		}
		if s.APIKey != "" && subtle.ConstantTimeCompare([]byte(key), []byte(s.APIKey)) != 1 {
			w.Header().Set("WWW-Authenticate", "Bearer")
			refuse(w, http.StatusUnauthorized, "the API key is missing or wrong; send the service's MATCH2_API_KEY as a bearer token")
			return
		}
		next.ServeHTTP(w, r)
	})
}

func (s *service) meta(w http.ResponseWriter, r *http.Request) {
	models, err := s.engine.Models(r.Context())
	if err != nil {
		s.fail(w, r, err)
		return
	}
	writeJSON(w, http.StatusOK, map[string]any{"name": "match2", "version": config.Release, "models": models})
}
