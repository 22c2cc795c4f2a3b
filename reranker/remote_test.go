package reranker_test

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/internal/serving"
	"match2/reranker"
)

func (numbers) EmbedWith(context.Context, string, []string) ([][]float32, error) { return nil, nil }

type replica struct {
	*httptest.Server
	requests, connections atomic.Int64
}

func startReplica(t *testing.T, handler http.Handler) *replica {
	r := &replica{}
	r.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.requests.Add(1)
		handler.ServeHTTP(w, request)
	}))
	r.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			r.connections.Add(1)
		}
	}
	r.Start()
	t.Cleanup(r.Close)
	return r
}

func working(queueSize int) http.Handler {
	return serving.NewHandler(numbers{}, serving.ServiceConfig{APIKey: "key", QueueSize: queueSize, Log: slog.New(slog.DiscardHandler)})
}

func remote(t *testing.T, key string, replicas ...*replica) reranker.Scorer {
	var urls []string
	for _, r := range replicas {
		urls = append(urls, r.URL)
	}
	scorer, err := reranker.NewRemote(urls, key)
	require.NoError(t, err)
	return scorer
}

var one = reranker.Request{Query: "q", Candidates: []reranker.Candidate{{Question: "0.25"}}}

// many has a share for each of a few replicas, whatever their ports. A candidate's score is its place in hundredths.
var many = func() reranker.Request {
	request := reranker.Request{Query: "q"}
	for i := range 50 {
		request.Candidates = append(request.Candidates, reranker.Candidate{Question: fmt.Sprintf("0.%02d", i)})
	}
	return request
}()

func TestALargeRequestComesBackInOrder(t *testing.T) {
	request := reranker.Request{Query: "q"}
	for i := range 1000 {
		request.Candidates = append(request.Candidates, reranker.Candidate{Question: strconv.Itoa(i), Answer: strconv.FormatFloat(float64(i*7%1000)/1000, 'f', -1, 64)})
	}
	expected, err := numbers{}.Score(t.Context(), request)
	require.NoError(t, err)
	result, err := remote(t, "key", startReplica(t, working(8)), startReplica(t, working(8))).Score(t.Context(), request)
	require.NoError(t, err)
	assert.Equal(t, expected.Scores, result.Scores)
}

func TestLoadIsSpreadOverKeptConnections(t *testing.T) {
	replicas := []*replica{startReplica(t, working(8)), startReplica(t, working(8))}
	scorer := remote(t, "key", replicas...)
	for range 20 {
		_, err := scorer.Score(t.Context(), many)
		require.NoError(t, err)
	}
	for _, r := range replicas {
		assert.EqualValues(t, 20, r.requests.Load())
		assert.Less(t, r.connections.Load(), int64(4))
	}
}

func TestAnotherReplicaStandsIn(t *testing.T) {
	expected, err := numbers{}.Score(t.Context(), many)
	require.NoError(t, err)
	dead := startReplica(t, working(8))
	dead.Close()
	hung := http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	})
	for name, bad := range map[string]*replica{
		"dead": dead, "full": startReplica(t, working(0)), "hung": startReplica(t, hung), "no scorer": startReplica(t, http.NotFoundHandler()),
	} {
		scorer := remote(t, "key", bad, startReplica(t, working(8)))
		ctx, cancel := context.WithTimeout(t.Context(), 6*time.Second)
		result, err := scorer.Score(ctx, many)
		cancel()
		require.NoError(t, err, name)
		assert.Equal(t, expected.Scores, result.Scores, name)
	}
}

func TestOnlyOneOtherReplicaIsTried(t *testing.T) {
	a, b, c := startReplica(t, working(0)), startReplica(t, working(0)), startReplica(t, working(0))
	_, err := remote(t, "key", a, b, c).Score(t.Context(), one)
	assert.ErrorIs(t, err, reranker.ErrBusy)
	assert.EqualValues(t, 2, a.requests.Load()+b.requests.Load()+c.requests.Load())
}

func TestAWrongKeyOrAddressIsNamed(t *testing.T) {
	_, err := remote(t, "other", startReplica(t, working(8))).Score(t.Context(), one)
	assert.ErrorContains(t, err, "the API key is missing or wrong")
	_, err = reranker.NewRemote([]string{"scorer:8090"}, "")
	assert.ErrorContains(t, err, "is not the address of a scoring service")
}
