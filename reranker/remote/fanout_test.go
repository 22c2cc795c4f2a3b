package remote

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net"
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/reranker"
)

// behaviour is how a replica answers. Health checks get an answer at once, unless it is frozen or dead.
type behaviour struct {
	status int
	takes  time.Duration
}

var (
	healthy = behaviour{http.StatusOK, time.Millisecond}
	stuck   = behaviour{http.StatusOK, time.Hour}
	frozen  = behaviour{0, time.Hour}
	dead    = behaviour{}
	broken  = behaviour{http.StatusInternalServerError, 0}
	busy    = behaviour{http.StatusTooManyRequests, 0}
	unknown = behaviour{http.StatusNotFound, 0}
	invalid = behaviour{http.StatusBadRequest, 0}
)

type hosts = map[string]behaviour

// network simulates replicas in memory, so that a test's clock can run ahead.
type network struct {
	scorer *Scorer

	sync.Mutex
	replicas hosts
	asked    map[string]int
	went     map[reranker.Candidate]string
}

func newNetwork(t *testing.T, replicas hosts) *network {
	var urls []string
	for host := range replicas {
		urls = append(urls, "http://"+host)
	}
	n := &network{replicas: replicas, asked: map[string]int{}, went: map[reranker.Candidate]string{}}
	var err error
	n.scorer, err = newScorer(urls, "", n)
	require.NoError(t, err)
	t.Cleanup(func() { n.scorer.Close() })
	return n
}

func (n *network) set(replicas hosts) {
	n.Lock()
	defer n.Unlock()
	maps.Copy(n.replicas, replicas)
}

// RoundTrip scores a question, which is a number, with that number.
func (n *network) RoundTrip(r *http.Request) (*http.Response, error) {
	var request reranker.Request
	_ = json.NewDecoder(r.Body).Decode(&request) // Health checks have no body.
	reply := struct {
		reranker.Result
		Message string
	}{Message: "refused"}
	n.Lock()
	b := n.replicas[r.URL.Host]
	if r.Method == http.MethodPost {
		n.asked[r.URL.Host]++
	} else if b.status != 0 {
		b = healthy
	}
	for _, c := range request.Candidates {
		if b == healthy {
			n.went[c] = r.URL.Host
		}
		value, _ := strconv.ParseFloat(c.Question, 64)
		reply.Scores = append(reply.Scores, reranker.Score{Value: value})
	}
	n.Unlock()
	if b == dead {
		return nil, errors.New("connection refused")
	}
	select {
	case <-time.After(b.takes):
		body, err := json.Marshal(reply)
		return &http.Response{StatusCode: b.status, Body: io.NopCloser(bytes.NewReader(body))}, err
	case <-r.Context().Done():
		return nil, r.Context().Err()
	}
}

func numbered(count int) []reranker.Candidate {
	candidates := make([]reranker.Candidate, count)
	for i := range candidates {
		candidates[i].Question = strconv.Itoa(i)
	}
	return candidates
}

// score has no deadline. It returns the replica that scored each candidate.
func (n *network) score(t *testing.T, candidates []reranker.Candidate) map[reranker.Candidate]string {
	result, err := n.scorer.Score(t.Context(), reranker.Request{Query: "q", Candidates: candidates})
	require.NoError(t, err)
	for i, score := range result.Scores {
		assert.Equal(t, candidates[i].Question, strconv.Itoa(int(score.Value)))
	}
	n.Lock()
	defer n.Unlock()
	return maps.Clone(n.went)
}

func (n *network) query(timeout time.Duration) (time.Duration, error) {
	defer synctest.Wait()
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	started := time.Now()
	_, err := n.scorer.Score(ctx, reranker.Request{Query: "q", Candidates: numbered(50)})
	return time.Since(started), err
}

const short = 100 * time.Millisecond

// requestsFor30Queries counts the requests that each replica gets. All the queries must succeed.
func (n *network) requestsFor30Queries(t *testing.T) map[string]int {
	clear(n.asked)
	for range 30 {
		_, err := n.query(short)
		require.NoError(t, err)
	}
	return n.asked
}

func TestEachReplicaHasItsShardAndOnlyThatMoves(t *testing.T) {
	candidates := numbered(3000)
	two := newNetwork(t, hosts{"a": healthy, "b": healthy}).score(t, candidates)
	three := newNetwork(t, hosts{"a": healthy, "b": healthy, "c": healthy}).score(t, candidates)
	shards := map[string]int{}
	for candidate, host := range three {
		if shards[host]++; host != "c" {
			require.Equal(t, two[candidate], host)
		}
	}
	assert.Equal(t, map[string]int{"a": 1003, "b": 1001, "c": 996}, shards, "a new hash would leave users' stores cold")

	withOneDown := newNetwork(t, hosts{"a": healthy, "b": healthy, "c": broken})
	for range maxFailures + 1 {
		assert.Equal(t, two, withOneDown.score(t, candidates))
	}
}

func TestAQuestionsAnswersAndWordingsStayTogether(t *testing.T) {
	n := newNetwork(t, hosts{"a": healthy, "b": healthy, "c": healthy})
	document := reranker.Document{Question: "1", Answers: []string{"x", "y"}, Wordings: []string{"2", "3", "4", "5"}}
	n.score(t, document.Candidates())
	assert.Len(t, n.asked, 1)
}

func TestOneHealthyReplicaIsEnough(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		newNetwork(t, hosts{"a": broken, "b": dead, "c": frozen, "d": stuck, "e": healthy}).score(t, numbered(50))
	})
}

func TestFrozenReplicasAreFoundWithoutQueriesAndUsedAgainLater(t *testing.T) {
	for _, down := range []hosts{{"a": frozen}, {"a": frozen, "b": frozen}, {"a": dead, "b": frozen}} {
		synctest.Test(t, func(t *testing.T) {
			n := newNetwork(t, hosts{"a": healthy, "b": healthy, "c": healthy})
			n.set(down)
			time.Sleep(5 * time.Second)
			for range 60 {
				took, err := n.query(time.Minute)
				require.NoError(t, err)
				require.Equal(t, healthy.takes, took)
				time.Sleep(time.Second / 3)
			}
			assert.Zero(t, n.asked["a"], "queries do not test for recovery")

			n.set(hosts{"a": healthy, "b": healthy})
			time.Sleep(checkTimeout + backoff + 2*checkInterval)
			assert.Equal(t, map[string]int{"a": 30, "b": 30, "c": 30}, n.requestsFor30Queries(t))
		})
	}
}

func TestAQuerySucceedsBeforeFrozenReplicasAreFound(t *testing.T) {
	for _, timeout := range []time.Duration{short, time.Second, time.Minute} {
		synctest.Test(t, func(t *testing.T) {
			took, err := newNetwork(t, hosts{"a": frozen, "b": frozen, "c": healthy}).query(timeout)
			require.NoError(t, err)
			assert.LessOrEqual(t, took, min(timeout/2, checkInterval+checkTimeout)+healthy.takes)
		})
	}
}

func TestWithAllReplicasFrozenQueriesFailAtOnce(t *testing.T) {
	for _, replicas := range []hosts{{"a": frozen}, {"a": frozen, "b": frozen, "c": frozen}} {
		synctest.Test(t, func(t *testing.T) {
			n := newNetwork(t, replicas)
			for _, expected := range []time.Duration{checkInterval + checkTimeout, 0, 0} {
				took, err := n.query(time.Minute)
				assert.ErrorIs(t, err, errFrozen)
				assert.Equal(t, expected, took)
				time.Sleep(7 * time.Second)
			}
		})
	}
}

func TestTheOnlyReplicaIsUsedAsSoonAsItHasRestarted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := newNetwork(t, hosts{"a": dead})
		time.Sleep(time.Minute)
		n.set(hosts{"a": healthy})
		n.score(t, numbered(50))
	})
}

func TestAReplicaWithMuchToDoKeepsItsShard(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := newNetwork(t, hosts{"slow": {http.StatusOK, 30 * time.Second}, "good": healthy})
		n.score(t, numbered(50))
		assert.Equal(t, map[string]int{"slow": 1, "good": 1}, n.asked)
	})
}

func TestACallersDeadlineOrMistakeCountsAgainstNoReplica(t *testing.T) {
	for _, all := range []behaviour{stuck, unknown, invalid} {
		synctest.Test(t, func(t *testing.T) {
			n := newNetwork(t, hosts{"a": all, "b": all, "c": all})
			for range 2 * maxFailures {
				_, err := n.query(short)
				require.Error(t, err)
			}
			for _, r := range n.scorer.replicas {
				assert.True(t, r.healthy(), all)
			}
		})
	}
}

func TestABadReplicaIsAvoidedForAWhile(t *testing.T) {
	for _, bad := range []behaviour{broken, dead, busy, stuck} {
		synctest.Test(t, func(t *testing.T) {
			n := newNetwork(t, hosts{"bad": bad, "good": healthy})
			assert.Equal(t, map[string]int{"bad": maxFailures, "good": 30 + maxFailures}, n.requestsFor30Queries(t),
				bad)
			n.set(hosts{"bad": healthy})
			time.Sleep(backoff + checkInterval)
			assert.Equal(t, map[string]int{"bad": 30, "good": 30}, n.requestsFor30Queries(t), bad)
		})
	}
}

func TestAnErrorIsTheClientsOnlyIfEveryReplicaSaysSo(t *testing.T) {
	for pair, isClients := range map[[2]behaviour]bool{
		{unknown, unknown}: true, {invalid, invalid}: true,
		{unknown, broken}: false, {invalid, broken}: false, {unknown, stuck}: false, {unknown, busy}: false,
	} {
		synctest.Test(t, func(t *testing.T) {
			n := newNetwork(t, hosts{"a": pair[0], "b": pair[1]})
			for range maxFailures + 1 { // The last time, a breaker may be open.
				_, err := n.query(short)
				require.ErrorContains(t, err, "refused")
				assert.Equal(t, isClients, isClientError(err), pair)
			}
		})
	}
}

func TestACallWithoutADeadlineEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		started, request := time.Now(), reranker.Request{Query: "q", Candidates: numbered(1)}
		_, err := newNetwork(t, hosts{"a": stuck}).scorer.Score(t.Context(), request)
		assert.ErrorIs(t, err, context.DeadlineExceeded)
		assert.Equal(t, defaultTimeout, time.Since(started))
	})
}

func TestAFrozenReplicaBehindTLSLeaksNoConnections(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var open atomic.Int32
		transport := newTransport()
		transport.Proxy = nil
		// The kernel accepts connections for a stopped process, which never answers the handshake.
		transport.DialContext = func(context.Context, string, string) (net.Conn, error) {
			client, server := net.Pipe()
			open.Add(1)
			go func() {
				_, _ = io.Copy(io.Discard, server)
				open.Add(-1)
			}()
			return client, nil
		}
		scorer, err := newScorer([]string{"https://frozen"}, "", transport)
		require.NoError(t, err)
		time.Sleep(10 * time.Minute)
		assert.False(t, scorer.replicas[0].healthy())
		assert.Less(t, open.Load(), int32(10))
		require.NoError(t, scorer.Close())
		time.Sleep(time.Minute)
		assert.Zero(t, open.Load())
	})
}
