// Package remote scores on replicas of match2 serve. It needs no cgo and no weights.
package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"match2/reranker"
)

const (
	// A call without a deadline gets defaultTimeout, and as much again for each candidatesPerTimeout.
	defaultTimeout       = 2 * time.Minute
	candidatesPerTimeout = 256
	idleConnections      = 64
	connectTimeout       = 15 * time.Second
)

var errMixedModels = errors.New(
	"the replicas score with different models; give all the same, as `match2 doctor` checks")

// Scorer is a reranker.Scorer that divides each request's candidates among replicas.
// It uses a stable hash, so each replica caches only its own shard.
type Scorer struct {
	client   *http.Client
	replicas []*Replica

	stopChecks context.CancelFunc
	checks     sync.WaitGroup
}

var _ reranker.Scorer = (*Scorer)(nil)

// New returns a scorer for the replicas at urls. It checks their health in the background until it is closed.
func New(urls []string, apiKey string) (*Scorer, error) {
	return newScorer(urls, apiKey, newTransport())
}

// newTransport limits dialling and the TLS handshake, which net/http continues after their request has ended.
// Otherwise each health check of a frozen replica would leave a connection open.
func newTransport() *http.Transport {
	return &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: connectTimeout}).DialContext,
		TLSHandshakeTimeout: connectTimeout,
		MaxIdleConnsPerHost: idleConnections,
		IdleConnTimeout:     time.Minute,
		ForceAttemptHTTP2:   true,
		// All requests share one HTTP/2 connection, so a dead one must be replaced.
		HTTP2: &http.HTTP2Config{SendPingTimeout: checkTimeout},
	}
}

func newScorer(urls []string, apiKey string, transport http.RoundTripper) (*Scorer, error) {
	s := &Scorer{client: &http.Client{Transport: transport}}
	for i, written := range urls {
		parsed, err := url.Parse(strings.TrimSpace(written))
		if err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
			// The value is left out because it may hold a password.
			return nil, fmt.Errorf("entry %d is not the address of a scoring service, such as http://host:8090", i+1)
		}
		if added := newReplica(parsed, apiKey, s.client); !slices.Contains(s.Replicas(), added.address) {
			s.replicas = append(s.replicas, added)
		}
	}
	if len(s.replicas) == 0 {
		return nil, errors.New("no scoring service is named")
	}
	ctx, cancel := context.WithCancel(context.Background())
	s.stopChecks = cancel
	for _, r := range s.replicas {
		s.checks.Go(func() { r.checkHealth(ctx) })
	}
	return s, nil
}

// Close stops the health checks.
func (s *Scorer) Close() error {
	s.stopChecks()
	s.checks.Wait()
	s.client.CloseIdleConnections()
	return nil
}

// Replicas returns the addresses that determine each replica's shard.
func (s *Scorer) Replicas() []string { return addressesOf(s.replicas) }

// Caches returns the replicas, in the order of Replicas.
func (s *Scorer) Caches() []*Replica { return slices.Clone(s.replicas) }

// ReplicaOf returns a function that gives the index of the replica whose shard a candidate is in.
// A down replica's shard is not reassigned, because the others may lack the capacity.
func (s *Scorer) ReplicaOf() func(reranker.Candidate) int { return newHash(s.replicas) }

func addressesOf(replicas []*Replica) (addresses []string) {
	for _, r := range replicas {
		addresses = append(addresses, r.address)
	}
	return addresses
}

// Models implements reranker.Scorer. It returns those of the first replica that lists any.
func (s *Scorer) Models(ctx context.Context) ([]reranker.Model, error) {
	var failures []error
	for _, status := range s.Statuses(ctx) {
		if status.Error == "" {
			return status.Models, nil
		}
		failures = append(failures, errors.New(status.Error))
	}
	return nil, errors.Join(append(failures, ctx.Err())...)
}

// Status is one replica's models, or why it listed none.
type Status struct {
	Address string           `json:"address"`
	Models  []reranker.Model `json:"models,omitempty"`
	Error   string           `json:"error,omitempty"`
}

// Statuses asks all replicas at once, whatever their breakers say.
func (s *Scorer) Statuses(ctx context.Context) []Status {
	statuses := make([]Status, len(s.replicas))
	var asking sync.WaitGroup
	for i, r := range s.replicas {
		asking.Go(func() {
			meta, err := send[struct{ Models []reranker.Model }](ctx, r, http.MethodGet, "/meta", nil)
			if statuses[i] = (Status{Address: r.address, Models: meta.Models}); err != nil {
				statuses[i].Error = err.Error()
			}
		})
	}
	asking.Wait()
	return statuses
}

// Score implements reranker.Scorer.
func (s *Scorer) Score(ctx context.Context, request reranker.Request) (reranker.Result, error) {
	if err := request.Validate(); err != nil || len(request.Candidates) == 0 {
		return reranker.Result{}, err
	}
	ctx, cancel := withDefaultTimeout(ctx, len(request.Candidates))
	defer cancel()
	return reranker.ScoreClipped(request, func(request reranker.Request) (reranker.Result, error) {
		return s.score(ctx, request)
	})
}

func (s *Scorer) score(ctx context.Context, request reranker.Request) (reranker.Result, error) {
	shards, err := fanOut(ctx, s.replicas, request)
	if mixesModels(shards) {
		// Scores of different models cannot be compared, so one replica scores everything again.
		shards, err = fanOut(ctx, []*Replica{withCommonestModel(shards)}, request)
	}
	switch {
	case err != nil:
		return reranker.Result{}, err
	case mixesModels(shards):
		return reranker.Result{}, errMixedModels
	}
	return merge(shards, len(request.Candidates)), nil
}

func mixesModels(shards []*attempt) bool {
	return slices.ContainsFunc(shards, func(a *attempt) bool { return a.mixed || a.ModelID != shards[0].ModelID })
}

// withCommonestModel returns a replica whose model scored the most candidates.
func withCommonestModel(shards []*attempt) *Replica {
	counts := map[string]int{}
	for _, shard := range shards {
		counts[shard.ModelID] += len(shard.indices)
	}
	return slices.MaxFunc(shards, func(a, b *attempt) int {
		// Ties are broken by name, so that the order of the replies does not matter.
		return cmp.Or(cmp.Compare(counts[a.ModelID], counts[b.ModelID]), cmp.Compare(a.ModelID, b.ModelID))
	}).replica
}

func merge(shards []*attempt, candidates int) reranker.Result {
	result := reranker.Result{Scores: make([]reranker.Score, candidates), ModelID: shards[0].ModelID}
	for _, shard := range shards {
		for i, index := range shard.indices {
			result.Scores[index] = shard.Scores[i]
		}
		// The shards were scored concurrently, so each stage took as long as for the slowest.
		before := result.Stats
		result.Stats.Add(shard.Stats)
		result.Stats.EncodeSeconds = max(before.EncodeSeconds, shard.Stats.EncodeSeconds)
		result.Stats.MatchSeconds = max(before.MatchSeconds, shard.Stats.MatchSeconds)
	}
	return result
}

// withDefaultTimeout sets a deadline unless the caller has set one.
func withDefaultTimeout(ctx context.Context, candidates int) (context.Context, context.CancelFunc) {
	if _, hasDeadline := ctx.Deadline(); hasDeadline {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, time.Duration(1+candidates/candidatesPerTimeout)*defaultTimeout)
}
