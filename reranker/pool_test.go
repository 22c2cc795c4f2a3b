package reranker

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/internal/serving/wire"
)

type behaviour struct {
	status int
	takes  time.Duration
}

var (
	healthy = behaviour{http.StatusOK, time.Millisecond}
	hung    = behaviour{http.StatusOK, time.Hour}
	broken  = behaviour{http.StatusInternalServerError, 0}
)

// network stands in for replicas, by host, so that a test's clock can run ahead.
type network struct {
	sync.Mutex
	replicas map[string]behaviour
	asked    map[string]int
	went     map[Candidate]string
	scorer   remote
}

func newNetwork(t *testing.T, replicas map[string]behaviour) *network {
	var urls []string
	for host := range replicas {
		urls = append(urls, "http://"+host)
	}
	p, err := newPool(urls, "")
	require.NoError(t, err)
	n := &network{replicas: replicas, asked: map[string]int{}, went: map[Candidate]string{}, scorer: remote{p}}
	p.client.Transport = n
	return n
}

// RoundTrip scores a question, which is a number, with that number.
func (n *network) RoundTrip(r *http.Request) (*http.Response, error) {
	var request struct{ Documents, Candidates []Candidate }
	if r.Method == http.MethodPost {
		_ = json.NewDecoder(r.Body).Decode(&request)
	}
	reply := struct {
		wire.Reply[Stats]
		Message string
	}{Message: "refused"}
	n.Lock()
	b := n.replicas[r.URL.Host]
	if r.Method == http.MethodPost {
		n.asked[r.URL.Host]++
	} else if b != hung {
		b = healthy
	}
	for i, c := range append(request.Documents, request.Candidates...) {
		n.went[c] = r.URL.Host
		value, _ := strconv.ParseFloat(c.Question, 64)
		reply.Results = append(reply.Results, wire.Result{Index: i, Score: &value})
	}
	n.Unlock()
	select {
	case <-time.After(b.takes):
		body, err := json.Marshal(reply)
		return &http.Response{StatusCode: b.status, Body: io.NopCloser(bytes.NewReader(body))}, err
	case <-r.Context().Done():
		return nil, r.Context().Err()
	}
}

func numbered(count int) []Candidate {
	candidates := make([]Candidate, count)
	for i := range candidates {
		candidates[i].Question = strconv.Itoa(i)
	}
	return candidates
}

// score returns where each candidate went last. Their scores must come back in order.
func (n *network) score(t *testing.T, candidates []Candidate) map[Candidate]string {
	result, err := n.scorer.Score(t.Context(), Request{Query: "q", Candidates: candidates})
	assert.NoError(t, err)
	for i, score := range result.Scores {
		assert.Equal(t, candidates[i].Question, strconv.Itoa(int(score.Value)))
	}
	n.Lock()
	defer n.Unlock()
	return maps.Clone(n.went)
}

func (n *network) query() error {
	defer synctest.Wait()
	ctx, cancel := context.WithTimeout(context.Background(), 100*time.Millisecond)
	defer cancel()
	_, err := n.scorer.Score(ctx, Request{Query: "q", Candidates: numbered(50)})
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

func allHealthy(hosts ...string) map[string]behaviour {
	replicas := map[string]behaviour{}
	for _, host := range hosts {
		replicas[host] = healthy
	}
	return replicas
}

func TestEachReplicaHasItsShareAndOnlyThatMoves(t *testing.T) {
	candidates := numbered(3000)
	two := newNetwork(t, allHealthy("a", "b")).score(t, candidates)
	three := newNetwork(t, allHealthy("a", "b", "c")).score(t, candidates)
	shares := map[string]int{}
	for candidate, host := range three {
		if shares[host]++; host != "c" {
			require.Equal(t, two[candidate], host)
		}
	}
	assert.Equal(t, map[string]int{"a": 1003, "b": 1001, "c": 996}, shares, "these counts change with the hash, which would leave users' stores cold")

	withOneDown := newNetwork(t, map[string]behaviour{"a": healthy, "b": healthy, "c": broken})
	assert.Equal(t, two, withOneDown.score(t, candidates), "as it fails")
	assert.Equal(t, two, withOneDown.score(t, candidates), "while it rests")

	warmed := newNetwork(t, allHealthy("a", "b", "c"))
	_, err := warmed.scorer.Warm(t.Context(), WarmRequest{Candidates: candidates})
	require.NoError(t, err)
	assert.Equal(t, three, warmed.went)
}

func TestAQuestionsAnswersAndWordingsStayTogether(t *testing.T) {
	n := newNetwork(t, allHealthy("a", "b", "c"))
	n.score(t, CandidatesOf([]Document{{Question: "1", Answers: []string{"x", "y", "z"}, Wordings: []string{"2", "3", "4", "5"}}}))
	assert.Len(t, n.asked, 1)
}

func TestAReplicaIsKnownByItsAddressAlone(t *testing.T) {
	p, err := newPool([]string{"http://a:8090", " http://user:secret@A:8090/"}, "")
	require.NoError(t, err)
	assert.Equal(t, []string{"http://a:8090"}, remote{p}.Replicas())
}

func TestOneHealthyReplicaIsEnough(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := newNetwork(t, map[string]behaviour{"a": broken, "b": broken, "c": hung, "d": healthy})
		n.score(t, numbered(50))
	})
}

func TestASilentReplicaHoldsUpFewQueriesAndBriefly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := newNetwork(t, map[string]behaviour{"gone": hung, "good": healthy})
		started := time.Now()
		n.score(t, numbered(50))
		assert.Equal(t, probeEvery+probeTime+healthy.takes, time.Since(started))

		time.Sleep(2 * backoff)
		var querying sync.WaitGroup
		for range 10 {
			querying.Go(func() { n.score(t, numbered(50)) })
			synctest.Wait()
		}
		querying.Wait()
		assert.Equal(t, 2, n.asked["gone"], "one query finds out whether it is back")
	})
}

func TestAReplicaWithMuchToDoKeepsItsShare(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := newNetwork(t, map[string]behaviour{"slow": {http.StatusOK, 30 * time.Second}, "good": healthy})
		n.score(t, numbered(50))
		assert.Equal(t, map[string]int{"slow": 1, "good": 1}, n.asked)
	})
}

func TestOneLateOrRefusedQueryCountsAgainstNoReplica(t *testing.T) {
	for _, once := range []behaviour{hung, {http.StatusTooManyRequests, 0}, {http.StatusNotFound, 0}} {
		synctest.Test(t, func(t *testing.T) {
			n := newNetwork(t, map[string]behaviour{"a": once, "b": once, "c": once})
			require.Error(t, n.query())
			n.replicas = allHealthy("a", "b", "c")
			assert.Equal(t, map[string]int{"a": 30, "b": 30, "c": 30}, n.spread(t), once)
		})
	}
}

func TestABadReplicaIsAvoidedForAWhile(t *testing.T) {
	for bad, asked := range map[behaviour]int{broken: 1, {http.StatusTooManyRequests, 0}: missesBeforeBackoff, hung: missesBeforeBackoff} {
		synctest.Test(t, func(t *testing.T) {
			n := newNetwork(t, map[string]behaviour{"bad": bad, "good": healthy})
			assert.Equal(t, map[string]int{"bad": asked, "good": 30 + asked}, n.spread(t), bad)
			n.replicas["bad"] = healthy
			time.Sleep(backoff)
			assert.Equal(t, map[string]int{"bad": 30, "good": 30}, n.spread(t), bad)
		})
	}
}

func TestTheRequestIsBlamedOnlyIfEveryReplicaBlamesIt(t *testing.T) {
	unknown, invalid := behaviour{http.StatusNotFound, 0}, behaviour{http.StatusBadRequest, 0}
	for pair, blamed := range map[[2]behaviour]bool{
		{unknown, unknown}: true, {invalid, invalid}: true,
		{unknown, broken}: false, {invalid, broken}: false, {unknown, hung}: false, {unknown, {http.StatusTooManyRequests, 0}}: false,
	} {
		synctest.Test(t, func(t *testing.T) {
			n := newNetwork(t, map[string]behaviour{"a": pair[0], "b": pair[1]})
			for range 2 { // The second time, one may be resting.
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
