package serving_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/internal/serving"
	"match2/reranker"
)

func TestWhatIsPastALimitIsRefused(t *testing.T) {
	const many, tooMany = 6000, "more than the 5000 candidates"
	repeated := func(item string, count int) string { return "[" + strings.Repeat(item+",", count-1) + item + "]" }
	combined := func(answers int) string {
		return fmt.Sprintf("%q", `{"match2":1,"question":"a","answers":`+repeated(`"ab"`, answers)+`}`)
	}
	handler := routes(lengths{}, "")
	for _, c := range []struct{ route, rest, message string }{
		{"/v2/rerank", `"documents":` + repeated(`"ab"`, many), tooMany},
		{"/v1/rerank", `"documents":[], "rank_fields":` + repeated(`"ab"`, 257),
			`"rank_fields" has more than 256 names`},
		{"/rerank", `"texts":` + repeated(`"ab"`, many), tooMany},
		{"/rerank", `"documents":[` + combined(many) + `]`, tooMany},
		{"/rerank", `"documents":` + repeated(combined(2000), many/2000), tooMany},
		{"/score", `"candidates":` + repeated(`{"question":"ab"}`, many), "more than the 5000"},
		{"/cache/encode", `"candidates":` + repeated(`{"question":"ab"}`, many), tooMany},
		{"/v2/rerank", `"documents":[{"text":"a","tags":` + repeated("1", 100_000) + `}]`, "more than 100000 values"},
		{"/v2/rerank", `"documents":[` + combined(100_000) + `]`, "more than 100000 values"},
		{"/v2/rerank", `"documents":[], "tenant":"` + strings.Repeat("t", 257) + `"`, "longer than 256 bytes"},
	} {
		recorder := call(handler, "POST "+c.route, `{"query":"q",`+c.rest+`}`)
		assert.Equal(t, http.StatusBadRequest, recorder.Code, c.message)
		assert.Contains(t, decode(t, recorder).Message, c.message)
	}
}

func TestOnlyAListsOwnItemsCount(t *testing.T) {
	handler := routes(lengths{}, "")
	for count, status := range map[int]int{reranker.MaxCandidates: http.StatusOK,
		reranker.MaxCandidates + 1: http.StatusBadRequest} {
		items := slices.Repeat([]string{`"a,\"` + strings.Repeat(",", 50) + `\\"`, `{"text":"{[,", "tags":[1,2]}`},
			count)[:count]
		assert.Equal(t, status,
			call(handler, "POST /v2/rerank", `{"query":"q","documents":[`+strings.Join(items, ",")+`]}`).Code, count)
	}
}

func TestOnlyTheAnswersOfACombinedTextCount(t *testing.T) {
	handler := routes(lengths{}, "")
	quoting := strings.Repeat(`"a","b\\",`, 10) + `\`
	combined := func(answers int) string {
		text, _ := json.Marshal(map[string]any{
			"match2": 1, "question": quoting, "answers": slices.Repeat([]string{quoting}, answers),
		})
		return string(text)
	}
	tooMany := combined(reranker.MaxCandidates + 1)
	for name, c := range map[string]struct {
		text   string
		status int
	}{
		"the most answers":     {combined(reranker.MaxCandidates), http.StatusOK},
		"one more":             {tooMany, http.StatusBadRequest},
		"quoted in a question": {`Why is "` + tooMany + `" refused?`, http.StatusOK},
		"a question that is JSON": {`{"answers":[` + strings.Repeat(`"a",`, reranker.MaxCandidates) + `"a"]}`,
			http.StatusOK},
	} {
		assert.Equal(t, c.status,
			call(handler, "POST /v2/rerank", fmt.Sprintf(`{"query":"q","documents":[%q]}`, c.text)).Code, name)
	}
}

// pipes is a listener whose connections live in memory, so that a test's clock can run ahead. They have no buffers.
type pipes chan net.Conn

func (p pipes) Accept() (net.Conn, error) {
	if connection, open := <-p; open {
		return connection, nil
	}
	return nil, net.ErrClosed
}

func (p pipes) Close() error { close(p); return nil }
func (pipes) Addr() net.Addr { return &net.UnixAddr{} }

// serveOnPipes starts a service with the key "secret", and one place in its queue.
func serveOnPipes(t *testing.T, engine serving.Engine) pipes {
	listener, stopped := make(pipes), make(chan error)
	handler := serving.NewHandler(engine,
		serving.ServiceConfig{APIKey: "secret", QueueSize: 1, Log: slog.New(slog.DiscardHandler)})
	go func() { stopped <- serving.Serve(t.Context(), listener, handler) }()
	t.Cleanup(func() { assert.NoError(t, <-stopped) })
	return listener
}

// open sends a request that declares length bytes, of which it gives only body.
func (p pipes) open(t *testing.T, route, key string, length int, body string) net.Conn {
	client, server := net.Pipe()
	t.Cleanup(func() { client.Close() })
	p <- server
	_, err := fmt.Fprintf(client,
		"POST %s HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n%s",
		route, key, length, body)
	require.NoError(t, err)
	synctest.Wait()
	return client
}

func (p pipes) send(t *testing.T, route, body string) net.Conn {
	return p.open(t, route, "secret", len(body), body)
}

func statusOn(t *testing.T, connection net.Conn) int {
	response, err := http.ReadResponse(bufio.NewReader(connection), nil)
	require.NoError(t, err)
	defer response.Body.Close()
	_, err = io.Copy(io.Discard, response.Body)
	require.NoError(t, err)
	return response.StatusCode
}

func isClosed(connection net.Conn) bool {
	// A pipe refuses a deadline once either end is closed.
	return connection.SetDeadline(time.Time{}) != nil
}

const small = `{"query": "q", "documents": ["a"], "text": "a"}`

func TestSlowAndSilentClientsHoldNoPlaceAndLoseTheirConnection(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		service := serveOnPipes(t, lengths{})
		mute, server := net.Pipe()
		defer mute.Close()
		service <- server
		trickling := service.open(t, "/v2/rerank", "secret", 1000, "{")
		go func() {
			for err := error(nil); err == nil; time.Sleep(time.Second) {
				_, err = io.WriteString(trickling, " ")
			}
		}()
		stalled := service.open(t, "/v2/rerank", "secret", 1000, "{")
		clients := map[string]net.Conn{
			"mute": mute, "trickling": trickling, "stalled": stalled,
			"keyless":       service.open(t, "/v2/rerank", "", 1000, "{"),
			"unknown route": service.open(t, "/absent", "", 1000, "{"),
			"deaf":          service.send(t, "/vectors", `{"text": "`+strings.Repeat("a", 200<<10)+`"}`),
		}
		assert.Equal(t, http.StatusOK, statusOn(t, service.send(t, "/v2/rerank", small)),
			"the queue's one place is free")
		assert.Equal(t, http.StatusRequestTimeout, statusOn(t, stalled))

		time.Sleep(15 * time.Second)
		for name, connection := range clients {
			assert.True(t, isClosed(connection), name)
		}
	})
}

// sleeper takes its time over every request.
type sleeper struct{ lengths }

func (s sleeper) Score(ctx context.Context, request reranker.Request) (reranker.Result, error) {
	time.Sleep(5 * time.Minute)
	if err := ctx.Err(); err != nil {
		return reranker.Result{}, err
	}
	return s.lengths.Score(ctx, request)
}

func (sleeper) Encode(context.Context, reranker.EncodeRequest) error {
	time.Sleep(time.Minute)
	return reranker.ErrFull
}

func TestASteadyClientAndSlowScoringAreNotCutOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const seconds, part = 20, 200 << 10
		client := serveOnPipes(t, sleeper{}).open(t, "/v2/rerank", "secret", len(small)+seconds*part, small)
		for range seconds {
			time.Sleep(time.Second)
			_, err := io.WriteString(client, strings.Repeat(" ", part))
			require.NoError(t, err)
		}
		assert.Equal(t, http.StatusOK, statusOn(t, client))
	})
}

func TestASweepTakesNoQuerysPlace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		service := serveOnPipes(t, sleeper{})
		encoding := service.send(t, "/cache/encode", "{}")
		assert.Equal(t, http.StatusOK, statusOn(t, service.send(t, "/vectors", small)))
		assert.Equal(t, http.StatusInsufficientStorage, statusOn(t, encoding))
	})
}

// stall sends all of a body but its last byte.
func (p pipes) stall(t *testing.T, size int) net.Conn {
	return p.open(t, "/v2/rerank", "secret", size, strings.Repeat(" ", size-1))
}

func TestLargeBodiesHaveOneBoundAndLeaveRoomForQueries(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		service, large := serveOnPipes(t, lengths{}), small+strings.Repeat(" ", 2<<20)
		for range 20 {
			service.open(t, "/v2/rerank", "secret", 8<<20, "{")
		}
		assert.Equal(t, http.StatusOK, statusOn(t, service.send(t, "/v2/rerank", large)),
			"silent clients hold no memory")

		var holders []net.Conn
		for range 6 {
			holders = append(holders, service.stall(t, 8<<20-100))
		}
		assert.Equal(t, http.StatusTooManyRequests, statusOn(t, service.send(t, "/v2/rerank", large)))
		query := small + strings.Repeat(" ", 500<<10)
		assert.Equal(t, http.StatusOK, statusOn(t, service.send(t, "/v2/rerank", query)))

		holders[0].Close()
		synctest.Wait()
		assert.Equal(t, http.StatusOK, statusOn(t, service.send(t, "/v2/rerank", large)))
	})
}

func TestManySlowClientsDoNotLockQueriesOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		service := serveOnPipes(t, lengths{})
		deaf := service.send(t, "/vectors", `{"text": "`+strings.Repeat("a", 1<<20-100)+`"}`)
		var stalled net.Conn
		for range 79 {
			stalled = service.stall(t, 1<<20)
		}
		time.Sleep(time.Second)
		assert.False(t, isClosed(deaf), "a slow client keeps its time while nobody needs its memory")

		assert.Equal(t, http.StatusOK, statusOn(t, service.send(t, "/v2/rerank", small+strings.Repeat(" ", 1000))))
		assert.Equal(t, http.StatusRequestTimeout, statusOn(t, stalled))
		assert.True(t, isClosed(deaf))
	})
}

func TestABodyOfUnknownLengthHasTheSameLimit(t *testing.T) {
	chunked := func(r *http.Request) { r.ContentLength = -1 }
	for _, padding := range []int{0, 2 << 20} {
		body := strings.Repeat(" ", padding) + small
		assert.Equal(t, http.StatusOK, call(routes(lengths{}, ""), "POST /v2/rerank", body, chunked).Code, padding)
	}
	tooLarge := call(routes(lengths{}, ""), "POST /v2/rerank", strings.Repeat(" ", 8<<20)+small, chunked)
	assert.Equal(t, http.StatusRequestEntityTooLarge, tooLarge.Code)
}
