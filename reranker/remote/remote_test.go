package remote_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/internal/serving"
	"match2/reranker"
	"match2/reranker/remote"
)

// engine is a serving.Engine that only scores.
type engine struct {
	serving.Engine
	score func(reranker.Request) reranker.Result
}

func (e engine) Score(_ context.Context, request reranker.Request) (reranker.Result, error) {
	return e.score(request), nil
}

// numbers scores a candidate with the number that its question starts with.
func numbers(request reranker.Request) (result reranker.Result) {
	for _, c := range request.Candidates {
		number, _, _ := strings.Cut(c.Question, " ")
		value, _ := strconv.ParseFloat(number, 64)
		result.Scores = append(result.Scores, reranker.Score{Value: value})
	}
	return result
}

func service(queueSize int, score func(reranker.Request) reranker.Result) http.Handler {
	config := serving.ServiceConfig{APIKey: "key", QueueSize: queueSize, Log: slog.New(slog.DiscardHandler)}
	return serving.NewHandler(engine{score: score}, config)
}

func working(queueSize int) http.Handler { return service(queueSize, numbers) }

type replica struct {
	*httptest.Server
	posts, connections atomic.Int64
}

func startReplica(t *testing.T, handler http.Handler) *replica {
	r := &replica{}
	r.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.Method == http.MethodPost {
			r.posts.Add(1)
		}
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

func scorerAt(t *testing.T, key string, replicas ...*replica) *remote.Scorer {
	var urls []string
	for _, r := range replicas {
		urls = append(urls, r.URL)
	}
	scorer, err := remote.New(urls, key)
	require.NoError(t, err)
	t.Cleanup(func() { scorer.Close() })
	return scorer
}

// requestOf has a shard for each of a few replicas, whatever their ports, if count is large enough.
func requestOf(count int, answer string) reranker.Request {
	request := reranker.Request{Query: "q"}
	for i := range count {
		request.Candidates = append(request.Candidates, reranker.Candidate{
			Question: fmt.Sprint("0.", i), Answer: answer,
		})
	}
	return request
}

var one, many = requestOf(1, ""), requestOf(50, "")

func TestEveryFieldReachesTheReplicaAndComesBack(t *testing.T) {
	request := reranker.Request{Model: "m", Query: "q", Background: true, Tenant: "acme", Followed: true}
	request.Candidates = []reranker.Candidate{
		{Question: "Why?", Answer: "So. <b>Really</b>."}, {Question: "How so?", Answer: "So.", WordingOf: "Why?"},
	}
	expected := reranker.Result{
		Scores: []reranker.Score{
			{Value: 1.0 / 3, AnswerUsed: true, Cut: reranker.Cut{Query: true, Answer: true}, Passage: "<b>Really</b>."},
			{Cut: reranker.Cut{Question: true}},
		},
		Stats: reranker.Stats{
			CachedTexts: 1, EncodedTexts: 2, CutTexts: 3, Tokens: 4, EncodeSeconds: 5, MatchSeconds: 6,
		},
		ModelID: "id",
	}
	replica := startReplica(t, service(8, func(received reranker.Request) reranker.Result {
		assert.Equal(t, request, received)
		return expected
	}))
	result, err := scorerAt(t, "key", replica).Score(t.Context(), request)
	require.NoError(t, err)
	assert.Equal(t, expected, result)
}

func TestARequestLargerThanTheServicesLimitIsScored(t *testing.T) {
	// JSON takes six bytes for each of these characters, so the request would have 9.4 MiB.
	request := requestOf(100, strings.Repeat("\x01", reranker.MaxTextBytes))
	result, err := scorerAt(t, "key", startReplica(t, working(1))).Score(t.Context(), request)
	require.NoError(t, err)
	assert.Equal(t, numbers(request).Scores, result.Scores)
}

func TestLoadIsSpreadOverReusedConnections(t *testing.T) {
	replicas := []*replica{startReplica(t, working(8)), startReplica(t, working(8))}
	scorer := scorerAt(t, "key", replicas...)
	for range 20 {
		result, err := scorer.Score(t.Context(), many)
		require.NoError(t, err)
		require.Equal(t, numbers(many).Scores, result.Scores)
	}
	for _, r := range replicas {
		assert.EqualValues(t, 20, r.posts.Load())
		assert.Less(t, r.connections.Load(), int64(10))
	}
}

func TestAnotherReplicaTakesOverAFailedShard(t *testing.T) {
	// It keeps its port, which another test's server could otherwise take.
	dead := startReplica(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	for name, bad := range map[string]*replica{
		"dead":         dead,
		"full":         startReplica(t, working(0)),
		"another site": startReplica(t, http.NotFoundHandler()),
		"a short reply": startReplica(t, service(8, func(reranker.Request) reranker.Result {
			return reranker.Result{}
		})),
	} {
		result, err := scorerAt(t, "key", bad, startReplica(t, working(8))).Score(t.Context(), many)
		require.NoError(t, err, name)
		assert.Equal(t, numbers(many).Scores, result.Scores, name)
	}
}

func TestABusyReplicasShardIsRetriedOnlyOnce(t *testing.T) {
	a, b, c := startReplica(t, working(0)), startReplica(t, working(0)), startReplica(t, working(0))
	_, err := scorerAt(t, "key", a, b, c).Score(t.Context(), one)
	assert.ErrorIs(t, err, reranker.ErrBusy)
	assert.EqualValues(t, 2, a.posts.Load()+b.posts.Load()+c.posts.Load())
}

func TestAWrongKeyOrAddressIsNamed(t *testing.T) {
	_, err := scorerAt(t, "other", startReplica(t, working(8))).Score(t.Context(), one)
	assert.ErrorContains(t, err, "the API key is missing or wrong")
	_, err = remote.New([]string{"scorer:8090"}, "")
	assert.ErrorContains(t, err, "is not the address of a scoring service")
}

func TestAReplicaIsKnownByItsAddressAlone(t *testing.T) {
	server := startReplica(t, working(8))
	scorer, err := remote.New([]string{server.URL, " " + strings.Replace(server.URL, "//", "//user:secret@", 1) + "/"},
		"")
	require.NoError(t, err)
	defer scorer.Close()
	assert.Equal(t, []string{server.URL}, scorer.Replicas())
}

func TestOneRankingNeverMixesModels(t *testing.T) {
	serve := func(score float64, id func() string) *replica {
		return startReplica(t, service(8, func(request reranker.Request) reranker.Result {
			scores := slices.Repeat([]reranker.Score{{Value: score}}, len(request.Candidates))
			return reranker.Result{Scores: scores, ModelID: id()}
		}))
	}
	current := serve(0.75, func() string { return "b" })
	for name, other := range map[string]*replica{
		"another bundle":  serve(0.25, func() string { return "a" }),
		"a load balancer": serve(0.25, rand.Text),
	} {
		result, err := scorerAt(t, "key", other, current).Score(t.Context(), many)
		require.NoError(t, err, name)
		require.Len(t, result.Scores, len(many.Candidates))
		for _, score := range result.Scores {
			require.Equal(t, result.ModelID == "b", score.Value == 0.75, name)
		}
	}

	twoBatches := requestOf(40, strings.Repeat("a", reranker.MaxTextBytes))
	_, err := scorerAt(t, "key", serve(0.5, rand.Text)).Score(t.Context(), twoBatches)
	assert.ErrorContains(t, err, "the replicas score with different models")
}
