package remote

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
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

// Replica is one match2 serve, with what is known of its health.
type Replica struct {
	client  *http.Client
	apiKey  string
	url     *url.URL
	address string
	breaker *gobreaker.CircuitBreaker[struct{}]

	mutex sync.Mutex
	// responsive is cancelled while the replica is frozen. That ends its requests, and fails new ones at once.
	responsive context.Context
	freeze     context.CancelFunc
}

func newReplica(address *url.URL, apiKey string, client *http.Client) *Replica {
	r := &Replica{
		client: client, apiKey: apiKey, url: address,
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

// Address names the replica to the hash and to callers. It has no user name or password.
func (r *Replica) Address() string { return r.address }

// healthy is false while the breaker is half open too, because health checks test for recovery, and queries do not.
func (r *Replica) healthy() bool {
	return r.breaker.State() == gobreaker.StateClosed && r.whileResponsive().Err() == nil
}

// record gives the breaker the outcome of a request. An open breaker ignores it.
func (r *Replica) record(err error) {
	_, _ = r.breaker.Execute(func() (struct{}, error) { return struct{}{}, err })
}

func (r *Replica) whileResponsive() context.Context {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.responsive
}

func (r *Replica) setFrozen(frozen bool) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if frozen {
		r.freeze()
	} else if r.responsive.Err() != nil {
		r.responsive, r.freeze = context.WithCancel(context.Background())
	}
}

func (r *Replica) wrap(err error) error {
	return fmt.Errorf("scoring service %s: %w", r.url.Redacted(), err)
}

// checkHealth runs until ctx ends. It distinguishes a replica that is frozen or unreachable from one that is busy.
func (r *Replica) checkHealth(ctx context.Context) {
	ticks := time.Tick(checkInterval)
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		check, cancel := context.WithTimeout(ctx, checkTimeout)
		_, _, err := r.roundTrip(check, http.MethodGet, "/.well-known/live", nil) // Any status is a sign of life.
		cancel()
		r.setFrozen(errors.Is(err, context.DeadlineExceeded))
		// A passed check must not reset the count of failed queries.
		if err != nil || r.breaker.State() == gobreaker.StateHalfOpen {
			r.record(err)
		}
	}
}
