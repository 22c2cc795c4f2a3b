package weaviate

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// flakyClient is answered with the statuses in turn, and then with the last. 0 drops the connection in mid-reply.
func flakyClient(t *testing.T, statuses ...int) (*Client, *atomic.Int64) {
	requests := new(atomic.Int64)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		assert.Contains(t, string(body), `"class":"Question"`)
		w.Header().Set("Retry-After", "0")
		if status := statuses[min(int(requests.Add(1)), len(statuses))-1]; status == 0 {
			w.Header().Set("Content-Length", "100")
		} else {
			w.WriteHeader(status)
		}
		fmt.Fprint(w, `{"message": "not now"}`)
	}))
	t.Cleanup(server.Close)
	client, err := New(Config{URL: server.URL, OnRetry: func(note string) { assert.Contains(t, note, "trying again") }})
	require.NoError(t, err)
	return client, requests
}

func TestOnlyTransientFailuresAreRetried(t *testing.T) {
	for _, c := range []struct {
		statuses []int
		requests int
		message  string
	}{
		{[]int{503, 429, 0, 502, 200}, 5, ""},
		{[]int{503}, 6, "503 Service Unavailable: not now"},
		{[]int{500}, 1, "500 Internal Server Error"},
		{[]int{403}, 1, "403 Forbidden"},
	} {
		client, requests := flakyClient(t, c.statuses...)
		err := client.CheckMayWrite(t.Context(), "Question")
		if c.message == "" {
			require.NoError(t, err)
		} else {
			require.ErrorContains(t, err, c.message)
			assert.NotErrorIs(t, err, ErrRefused, "only a refusal of the object itself shows that the key may write")
		}
		assert.EqualValues(t, c.requests, requests.Load(), c.statuses)
	}
}
