// Package remote scores on replicas of match2 serve. It needs no cgo and no weights.
package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"match2/reranker"
)

const (
	// batchBytes of text stay under the service's limit on bodies, even if JSON escapes each byte as six.
	batchBytes = 512 << 10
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
	apiKey   string
	replicas []*replica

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
	replicas, err := parseReplicas(urls)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	s := &Scorer{client: &http.Client{Transport: transport}, apiKey: apiKey, replicas: replicas, stopChecks: cancel}
	for _, r := range replicas {
		s.checks.Go(func() { s.checkHealth(ctx, r) })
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

func addressesOf(replicas []*replica) (addresses []string) {
	for _, r := range replicas {
		addresses = append(addresses, r.address)
	}
	return addresses
}

// Models implements reranker.Scorer. It asks one replica.
func (s *Scorer) Models(ctx context.Context) ([]reranker.Model, error) {
	ctx, cancel := withDefaultTimeout(ctx, 0)
	defer cancel()
	list := func(ctx context.Context, r *replica, _ []int) ([]reranker.Model, error) {
		return s.modelsAt(ctx, r)
	}
	return fanOut(ctx, s.replicas, []string{"/meta"}, list)
}

func (s *Scorer) modelsAt(ctx context.Context, r *replica) ([]reranker.Model, error) {
	var meta struct{ Models []reranker.Model }
	err := s.send(ctx, r, http.MethodGet, "/meta", nil, &meta)
	return meta.Models, err
}

// Status is one replica's models, or why it listed none.
type Status struct {
	Address string           `json:"address"`
	Models  []reranker.Model `json:"models,omitempty"`
	Error   string           `json:"error,omitempty"`
}

// Statuses asks all replicas at once, whatever their breakers say.
func (s *Scorer) Statuses(ctx context.Context) []Status {
	ctx, cancel := withDefaultTimeout(ctx, 0)
	defer cancel()
	statuses := make([]Status, len(s.replicas))
	var asking sync.WaitGroup
	for i, r := range s.replicas {
		asking.Go(func() {
			models, err := s.modelsAt(ctx, r)
			if statuses[i] = (Status{Address: r.address, Models: models}); err != nil {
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

// scoredBatch is one reply of POST /score.
type scoredBatch struct {
	reranker.Result
	replica *replica
	indices []int // of its candidates in the request
}

func (s *Scorer) score(ctx context.Context, request reranker.Request) (reranker.Result, error) {
	scoreShard := func(ctx context.Context, r *replica, indices []int) ([]scoredBatch, error) {
		return s.scoreShard(ctx, r, request, indices)
	}
	keys := make([]string, len(request.Candidates))
	for i, candidate := range request.Candidates {
		keys[i] = keyOf(candidate)
	}
	batches, err := fanOut(ctx, s.replicas, keys, scoreShard)
	if err == nil && mixesModels(batches) {
		// Scores of different models cannot be compared, so one replica scores everything again.
		batches, err = fanOut(ctx, []*replica{withCommonestModel(batches)}, keys, scoreShard)
	}
	switch {
	case err != nil:
		return reranker.Result{}, err
	case mixesModels(batches):
		return reranker.Result{}, errMixedModels
	}
	return merge(batches, len(keys)), nil
}

func (s *Scorer) scoreShard(
	ctx context.Context, r *replica, request reranker.Request, shard []int,
) (batches []scoredBatch, err error) {
	for _, indices := range batchesOf(request.Candidates, shard) {
		batch, body := scoredBatch{replica: r, indices: indices}, request
		body.Candidates = nil
		for _, i := range indices {
			body.Candidates = append(body.Candidates, request.Candidates[i])
		}
		if err := s.send(ctx, r, http.MethodPost, "/score", body, &batch.Result); err != nil {
			return nil, err
		}
		if len(batch.Scores) != len(indices) {
			return nil, r.wrap(fmt.Errorf("it gave %d scores for %d candidates", len(batch.Scores), len(indices)))
		}
		batches = append(batches, batch)
	}
	return batches, nil
}

// keyOf routes by the question, so that its answers and wordings, which share encodings, go to one replica.
func keyOf(candidate reranker.Candidate) string {
	return cmp.Or(candidate.WordingOf, candidate.Question)
}

// batchesOf splits indices into batches with at most batchBytes of text.
func batchesOf(candidates []reranker.Candidate, indices []int) (batches [][]int) {
	capacity := 0
	for _, i := range indices {
		size := len(candidates[i].Question) + len(candidates[i].Answer) + len(candidates[i].WordingOf)
		if len(batches) == 0 || size > capacity {
			batches = append(batches, nil)
			capacity = batchBytes
		}
		batches[len(batches)-1] = append(batches[len(batches)-1], i)
		capacity -= size
	}
	return batches
}

func mixesModels(batches []scoredBatch) bool {
	return slices.ContainsFunc(batches, func(b scoredBatch) bool { return b.ModelID != batches[0].ModelID })
}

// withCommonestModel returns a replica whose model scored the most candidates.
func withCommonestModel(batches []scoredBatch) *replica {
	counts := map[string]int{}
	for _, batch := range batches {
		counts[batch.ModelID] += len(batch.indices)
	}
	return slices.MaxFunc(batches, func(a, b scoredBatch) int {
		// Ties are broken by name, so that the order of the replies does not matter.
		return cmp.Or(cmp.Compare(counts[a.ModelID], counts[b.ModelID]), cmp.Compare(a.ModelID, b.ModelID))
	}).replica
}

func merge(batches []scoredBatch, candidates int) reranker.Result {
	result := reranker.Result{Scores: make([]reranker.Score, candidates), ModelID: batches[0].ModelID}
	byReplica := map[*replica]reranker.Stats{}
	for _, batch := range batches {
		for i, index := range batch.indices {
			result.Scores[index] = batch.Scores[i]
		}
		result.Stats.Add(batch.Stats)
		stats := byReplica[batch.replica]
		stats.Add(batch.Stats)
		byReplica[batch.replica] = stats
	}
	// The replicas worked concurrently, so each stage took as long as on the slowest.
	result.Stats.EncodeSeconds, result.Stats.MatchSeconds = 0, 0
	for _, stats := range byReplica {
		result.Stats.EncodeSeconds = max(result.Stats.EncodeSeconds, stats.EncodeSeconds)
		result.Stats.MatchSeconds = max(result.Stats.MatchSeconds, stats.MatchSeconds)
	}
	return result
}

// withDefaultTimeout sets a deadline unless the caller has set one.
func withDefaultTimeout(ctx context.Context, candidates int) (context.Context, context.CancelFunc) {
	if _, hasDeadline := ctx.Deadline(); hasDeadline {
		return ctx, func() {}
	}
	return context.WithTimeout(ctx, time.Duration(1+candidates/candidatesPerTimeout)*defaultTimeout)
}
