package remote

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sony/gobreaker/v2"
)

const (
	// A replica that freezes is found within checkInterval plus checkTimeout.
	checkInterval = time.Second
	checkTimeout  = 3 * time.Second
	// maxFailures in a row open a replica's breaker. Fewer may come from a large request or a short deadline.
	maxFailures = 3
	// backoff is how long the breaker stays open before a health check may close it.
	backoff = 3 * time.Second
)

var errFrozen = fmt.Errorf("it did not answer a health check within %s", checkTimeout)

// replica is one match2 serve, with what is known of its health.
type replica struct {
	url *url.URL
	// address names the replica to the hash and to callers. It has no user name or password.
	address string
	breaker *gobreaker.CircuitBreaker[struct{}]

	mutex sync.Mutex
	// responsive is cancelled while the replica is frozen. That ends its requests, and fails new ones at once.
	responsive context.Context
	freeze     context.CancelFunc
}

func parseReplicas(urls []string) (replicas []*replica, err error) {
	for i, written := range urls {
		parsed, err := url.Parse(strings.TrimSpace(written))
		if err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
			// The value is left out because it may hold a password.
			return nil, fmt.Errorf("entry %d is not the address of a scoring service, such as http://127.0.0.1:8090",
				i+1)
		}
		added := newReplica(parsed)
		if !slices.ContainsFunc(replicas, func(r *replica) bool { return r.address == added.address }) {
			replicas = append(replicas, added)
		}
	}
	if len(replicas) == 0 {
		return nil, errors.New("no scoring service is named")
	}
	return replicas, nil
}

func newReplica(address *url.URL) *replica {
	r := &replica{
		url:     address,
		address: address.Scheme + "://" + strings.ToLower(address.Host) + strings.TrimRight(address.Path, "/"),
		breaker: gobreaker.NewCircuitBreaker[struct{}](gobreaker.Settings{
			Timeout:      backoff,
			ReadyToTrip:  func(counts gobreaker.Counts) bool { return counts.ConsecutiveFailures >= maxFailures },
			IsSuccessful: func(err error) bool { return err == nil || isClientError(err) },
		}),
	}
	r.responsive, r.freeze = context.WithCancel(context.Background())
	return r
}

// healthy is false while the breaker is half open too, because health checks test for recovery, and queries do not.
func (r *replica) healthy() bool {
	return r.breaker.State() == gobreaker.StateClosed && r.whileResponsive().Err() == nil
}

// record gives the breaker the outcome of a request. An open breaker ignores it.
func (r *replica) record(err error) {
	_, _ = r.breaker.Execute(func() (struct{}, error) { return struct{}{}, err })
}

func (r *replica) whileResponsive() context.Context {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.responsive
}

func (r *replica) setFrozen(frozen bool) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if frozen {
		r.freeze()
	} else if r.responsive.Err() != nil {
		r.responsive, r.freeze = context.WithCancel(context.Background())
	}
}

func (r *replica) wrap(err error) error {
	return fmt.Errorf("scoring service %s: %w", r.url.Redacted(), err)
}

// checkHealth runs until ctx ends. It distinguishes a replica that is frozen or unreachable from one that is busy.
func (s *Scorer) checkHealth(ctx context.Context, r *replica) {
	ticker := time.NewTicker(checkInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		check, cancel := context.WithTimeout(ctx, checkTimeout)
		_, _, err := s.roundTrip(check, r, http.MethodGet, "/.well-known/live", nil) // Any status is a sign of life.
		cancel()
		r.setFrozen(errors.Is(err, context.DeadlineExceeded))
		// A passed check must not reset the count of failed queries.
		if err != nil || r.breaker.State() == gobreaker.StateHalfOpen {
			r.record(err)
		}
	}
}
