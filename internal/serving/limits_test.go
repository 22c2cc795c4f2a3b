package serving_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/internal/document"
	"match2/internal/serving"
	"match2/reranker"
)

func TestWhatIsPastALimitIsNeverBuilt(t *testing.T) {
	const many, tooMany = 100_000, "more than the 5000 candidates"
	repeated := func(item string, count int) string { return "[" + strings.Repeat(item+",", count-1) + item + "]" }
	combined := func(answers int) string {
		return fmt.Sprintf("%q", `{"match2":1,"question":"a","answers":`+repeated(`"ab"`, answers)+`}`)
	}
	var keys strings.Builder
	for i := range many {
		fmt.Fprintf(&keys, `"k%d":"ab",`, i)
	}
	handler := routes(lengths{}, "")
	for _, c := range []struct{ route, rest, message string }{
		{"/v2/rerank", `"documents":` + repeated(`"ab"`, many), tooMany},
		{"/v1/rerank", `"documents":[], "rank_fields":` + repeated(`"ab"`, 257), `"rank_fields" has more than 256 names`},
		{"/rerank", `"texts":` + repeated(`"ab"`, many), tooMany},
		{"/rerank", `"documents":[` + combined(many) + `]`, tooMany},
		{"/rerank", `"documents":` + repeated(combined(2000), many/2000), tooMany},
		{"/warm", `"candidates":` + repeated(`{"question":"ab"}`, many), tooMany},
		{"/v2/rerank", `"documents":[{` + keys.String() + `"text":"a"}]`, "more than 256 keys"},
		{"/v2/rerank", strings.Repeat(`"documents":["ab"],`, many) + `"top_n":1`, "a list twice"},
		{"/v2/rerank", `"documents":[], "tenant":"` + strings.Repeat("t", 257) + `"`, "longer than 256 bytes"},
	} {
		allocations := testing.AllocsPerRun(1, func() {
			recorder := call(handler, "POST "+c.route, `{"query":"q",`+c.rest+`}`)
			assert.Equal(t, http.StatusBadRequest, recorder.Code, c.message)
			assert.Contains(t, decode(t, recorder).Message, c.message)
		})
		assert.Less(t, allocations, float64(many), "fewer than one for each item, in %.30s", c.rest)
	}
}

func TestOnlyAListsOwnItemsCount(t *testing.T) {
	handler := routes(lengths{}, "")
	for count, status := range map[int]int{reranker.MaxCandidates: http.StatusOK, reranker.MaxCandidates + 1: http.StatusBadRequest} {
		items := slices.Repeat([]string{`"a,\"],\\"`, `{"text":"{[,", "tags":[1,2]}`}, count)[:count]
		assert.Equal(t, status, call(handler, "POST /v2/rerank", `{"query":"q","documents":[`+strings.Join(items, ",")+`]}`).Code, count)
	}
}

func TestALargeCombinedTextIsRefusedWithoutACopy(t *testing.T) {
	handler := routes(lengths{}, "")
	text := fmt.Sprintf("%q", document.Combine(reranker.Document{Question: "a", Answers: slices.Repeat([]string{"a"}, 1<<19)}))
	for _, documents := range []string{text, `"a",` + text, `{"text":` + text + `}`} {
		body := `{"query":"q","documents":[` + documents + `]}`
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		recorder := call(handler, "POST /v2/rerank", body)
		runtime.ReadMemStats(&after)
		assert.Contains(t, decode(t, recorder).Message, "more than the 5000 candidates")
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(2*len(body)), "the body is held once")
	}
}

func TestOnlyTheAnswersOfACombinedTextCount(t *testing.T) {
	handler := routes(lengths{}, "")
	quoting := strings.Repeat(`"a","b\\",`, 10) + `\`
	combined := func(answers int) string {
		return document.Combine(reranker.Document{Question: quoting, Answers: slices.Repeat([]string{quoting}, answers)})
	}
	tooMany := combined(reranker.MaxCandidates + 1)
	for name, c := range map[string]struct {
		text   string
		status int
	}{
		"the most answers":        {combined(reranker.MaxCandidates), http.StatusOK},
		"one more":                {tooMany, http.StatusBadRequest},
		"quoted in a question":    {`Why is "` + tooMany + `" refused?`, http.StatusOK},
		"a question that is JSON": {`{"answers":[` + strings.Repeat(`"a",`, reranker.MaxCandidates) + `"a"]}`, http.StatusOK},
	} {
		assert.Equal(t, c.status, call(handler, "POST /v2/rerank", fmt.Sprintf(`{"query":"q","documents":[%q]}`, c.text)).Code, name)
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
	handler := serving.NewHandler(engine, serving.ServiceConfig{APIKey: "secret", QueueSize: 1, Log: slog.New(slog.DiscardHandler)})
	go func() { stopped <- serving.Serve(t.Context(), listener, handler) }()
	t.Cleanup(func() { assert.NoError(t, <-stopped) })
	return listener
}

// open sends a request that declares length bytes, of which it gives only body.
func (p pipes) open(t *testing.T, route, key string, length int, body string) net.Conn {
	client, server := net.Pipe()
	t.Cleanup(func() { client.Close() })
	p <- server
	_, err := fmt.Fprintf(client, "POST %s HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n%s", route, key, length, body)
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
		stalled := service.open(t, "/v2/rerank", "secret", 60<<20, "{")
		clients := map[string]net.Conn{
			"mute": mute, "trickling": trickling, "stalled": stalled,
			"keyless":       service.open(t, "/v2/rerank", "", 1000, "{"),
			"unknown route": service.open(t, "/absent", "", 1000, "{"),
			"deaf":          service.send(t, "/vectors", `{"text": "`+strings.Repeat("a", 200<<10)+`"}`),
		}
		assert.Equal(t, http.StatusOK, statusOn(t, service.send(t, "/v2/rerank", small)), "the queue's one place is free")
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

func (s sleeper) Warm(ctx context.Context, request reranker.WarmRequest) ([]reranker.WarmReport, error) {
	time.Sleep(reranker.WarmTime)
	return s.lengths.Warm(ctx, request)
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

func TestWarmingTakesNoQuerysPlace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		service := serveOnPipes(t, sleeper{})
		warming := service.send(t, "/warm", "{}")
		assert.Equal(t, http.StatusTooManyRequests, statusOn(t, service.send(t, "/warm", "{}")))
		assert.Equal(t, http.StatusOK, statusOn(t, service.send(t, "/vectors", small)))
		assert.Equal(t, http.StatusOK, statusOn(t, warming))
	})
}

func TestTheBytesInFlightHaveOneBound(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		service, large := serveOnPipes(t, lengths{}), small+strings.Repeat(" ", 2<<20)
		var holders []net.Conn
		for range 2 {
			holders = append(holders, service.open(t, "/v2/rerank", "secret", 48<<20, large))
		}
		assert.Equal(t, http.StatusTooManyRequests, statusOn(t, service.send(t, "/v2/rerank", large)))
		assert.Equal(t, http.StatusOK, statusOn(t, service.send(t, "/v2/rerank", small)), "room is kept for small bodies")

		holders[0].Close()
		synctest.Wait()
		assert.Equal(t, http.StatusOK, statusOn(t, service.send(t, "/v2/rerank", large)))
	})
}

func TestManySlowClientsGiveWayToAQuery(t *testing.T) {
	const size = 1 << 20
	synctest.Test(t, func(t *testing.T) {
		service := serveOnPipes(t, lengths{})
		stall := func() net.Conn { return service.open(t, "/v2/rerank", "secret", size, strings.Repeat(" ", size/2)) }
		clients := []net.Conn{service.send(t, "/vectors", `{"text": "`+strings.Repeat("a", size-100)+`"}`)}
		for range 127 {
			clients = append(clients, stall())
		}
		time.Sleep(time.Second)
		query := small + strings.Repeat(" ", 1000)
		assert.Equal(t, http.StatusOK, statusOn(t, service.send(t, "/v2/rerank", query)))
		synctest.Wait()
		assert.True(t, isClosed(clients[0]), "the oldest gave way, which did not read its reply")

		stall()
		assert.Equal(t, http.StatusOK, statusOn(t, service.send(t, "/v2/rerank", query)))
		assert.Equal(t, http.StatusRequestTimeout, statusOn(t, clients[1]))
		time.Sleep(time.Second)
		assert.False(t, isClosed(clients[2]), "no more give way than must")
	})
}

func TestAHugeTextIsCopiedOnce(t *testing.T) {
	handler, text := routes(lengths{}, ""), `"`+strings.Repeat("word ", 1<<19)+`"`
	for _, document := range []string{text, `{"question": "a", "answer": ` + text + `}`} {
		body := `{"query":"q","documents":[` + document + `]}`
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		assert.Equal(t, http.StatusOK, call(handler, "POST /v2/rerank", body).Code)
		runtime.ReadMemStats(&after)
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(3*len(body)), "the body, and the text")
	}
}

func TestABodyOfUnknownLengthIsReadWhole(t *testing.T) {
	chunked := func(r *http.Request) { r.ContentLength = -1 }
	for _, padding := range []int{0, 4096 - len(small), 4097 - len(small), 2 << 20} {
		body := strings.Repeat(" ", padding) + small
		assert.Equal(t, http.StatusOK, call(routes(lengths{}, ""), "POST /v2/rerank", body, chunked).Code, padding)
		assert.Equal(t, http.StatusOK, call(routes(lengths{}, ""), "POST /v2/rerank", body).Code, padding)
	}
}
