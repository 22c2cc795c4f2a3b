package reranker

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type behaviour struct {
	status int
	takes  time.Duration
}

var healthy, hung = behaviour{http.StatusOK, time.Millisecond}, behaviour{http.StatusOK, time.Hour}

// network stands in for replicas, by host, so that a test's clock can run ahead.
type network struct {
	sync.Mutex
	replicas map[string]behaviour
	asked    map[string]int
	scorer   Scorer
}

func newNetwork(t *testing.T, replicas map[string]behaviour) *network {
	var urls []string
	for host := range replicas {
		urls = append(urls, "http://"+host)
	}
	p, err := newPool(urls, "")
	require.NoError(t, err)
	n := &network{replicas: replicas, asked: map[string]int{}, scorer: remote{p}}
	p.client.Transport = n
	return n
}

func (n *network) RoundTrip(r *http.Request) (*http.Response, error) {
	n.Lock()
	b := n.replicas[r.URL.Host]
	n.asked[r.URL.Host]++
	n.Unlock()
	select {
	case <-time.After(b.takes):
		const body = `{"message": "refused", "results": [{"index": 0, "relevance_score": 1}]}`
		return &http.Response{StatusCode: b.status, Body: io.NopCloser(strings.NewReader(body))}, nil
	case <-r.Context().Done():
		return nil, r.Context().Err()
	}
}

func (n *network) query() error {
	defer synctest.Wait()
	ctx, cancel := context.WithTimeout(context.Background(), 100*time.Millisecond)
	defer cancel()
	_, err := n.scorer.Score(ctx, Request{Query: "q", Candidates: []Candidate{{}}})
	return err
}

// spread sends 30 queries that must succeed, and counts what each replica is asked.
func (n *network) spread(t *testing.T) map[string]int {
	clear(n.asked)
	for range 30 {
		require.NoError(t, n.query())
	}
	return n.asked
}

func TestOneLateOrRefusedQueryCountsAgainstNoReplica(t *testing.T) {
	for _, once := range []behaviour{hung, {http.StatusTooManyRequests, 0}, {http.StatusNotFound, 0}} {
		synctest.Test(t, func(t *testing.T) {
			n := newNetwork(t, map[string]behaviour{"a": once, "b": once, "c": once})
			require.Error(t, n.query())
			n.replicas = map[string]behaviour{"a": healthy, "b": healthy, "c": healthy}
			assert.Equal(t, map[string]int{"a": 10, "b": 10, "c": 10}, n.spread(t), once)
		})
	}
}

func TestABadReplicaIsAvoidedForAWhile(t *testing.T) {
	for bad, asked := range map[behaviour]int{
		{http.StatusInternalServerError, 0}: 1, {http.StatusTooManyRequests, 0}: missesBeforeBackoff, hung: missesBeforeBackoff,
	} {
		synctest.Test(t, func(t *testing.T) {
			n := newNetwork(t, map[string]behaviour{"bad": bad, "good": healthy})
			assert.Equal(t, map[string]int{"bad": asked, "good": 30}, n.spread(t), bad)
			n.replicas["bad"] = healthy
			time.Sleep(backoff)
			assert.Equal(t, map[string]int{"bad": 15, "good": 15}, n.spread(t), bad)
		})
	}
}

func TestTheRequestIsBlamedOnlyIfEveryReplicaBlamesIt(t *testing.T) {
	unknown, invalid, broken := behaviour{http.StatusNotFound, 0}, behaviour{http.StatusBadRequest, 0}, behaviour{http.StatusInternalServerError, 0}
	for pair, blamed := range map[[2]behaviour]bool{
		{unknown, unknown}: true, {invalid, invalid}: true,
		{unknown, broken}: false, {invalid, broken}: false, {unknown, hung}: false, {unknown, {http.StatusTooManyRequests, 0}}: false,
	} {
		synctest.Test(t, func(t *testing.T) {
			n := newNetwork(t, map[string]behaviour{"a": pair[0], "b": pair[1]})
			for range 2 { // Each is asked first once.
				err := n.query()
				require.ErrorContains(t, err, "refused")
				assert.Equal(t, blamed, errors.Is(err, ErrUnknownModel) || errors.Is(err, ErrInvalid), pair)
			}
		})
	}
}

func TestAHungReplicaHoldsNoCallForever(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		started := time.Now()
		_, err := newNetwork(t, map[string]behaviour{"a": hung}).scorer.Score(t.Context(), Request{Query: "q", Candidates: []Candidate{{}}})
		assert.ErrorIs(t, err, context.DeadlineExceeded)
		assert.Equal(t, defaultDeadline, time.Since(started))
	})
}
