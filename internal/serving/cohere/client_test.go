package cohere

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func rerank(t *testing.T, handler http.HandlerFunc) ([]float64, error) {
	t.Helper()
	server := httptest.NewServer(handler)
	defer server.Close()
	client, err := New(server.URL, "small", "s3cret")
	require.NoError(t, err)
	return client.Rerank(t.Context(), "q", []any{"a", "b"})
}

func TestRerankWaitsOutABusyService(t *testing.T) {
	calls := 0
	scores, err := rerank(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		assert.JSONEq(t, `{"model":"small","query":"q","documents":["a","b"],"top_n":2}`, string(body))
		assert.Equal(t, "/v2/rerank", r.URL.Path)
		assert.Equal(t, "Bearer s3cret", r.Header.Get("Authorization"))
		if calls++; calls < 3 {
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(http.StatusTooManyRequests)
			return
		}
		_, _ = io.WriteString(w, `{"results":[{"index":1,"relevance_score":0.9},{"index":0,"relevance_score":0}]}`)
	})
	require.NoError(t, err)
	assert.Equal(t, []float64{0, 0.9}, scores)
}

func TestBadRepliesAreErrors(t *testing.T) {
	for want, reply := range map[string]struct {
		status int
		body   string
	}{
		`401 Unauthorized: "bad [key]"; check the key`: {401, `{"message":"bad s3cret"}`},
		`503 Service Unavailable: "down\x1b"`:          {503, "down\x1b"},
		"307 Temporary Redirect":                       {307, ""},
		"not that of /v2/rerank":                       {200, "<html>"},
		"1 results for 2 documents":                    {200, `{"results":[{"index":0,"relevance_score":1}]}`},
		"index 0 is out": {200,
			`{"results":[{"index":0,"relevance_score":1},{"index":0,"relevance_score":1}]}`},
		"index 1 is out": {200, `{"results":[{"index":0,"relevance_score":1},{"index":1}]}`},
	} {
		_, err := rerank(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", "0")
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(reply.status)
			_, _ = io.WriteString(w, reply.body)
		})
		assert.ErrorContains(t, err, want)
	}
}

func TestSecretsInTheAddressAreNotShown(t *testing.T) {
	server := httptest.NewServer(nil)
	defer server.Close()
	// The handshake fails. A closed port would do too, but another test's server might take it.
	client, err := New("https://me:s3cret@"+server.Listener.Addr().String()+"/rerank?token=s3cret", "", "")
	require.NoError(t, err)
	_, err = client.Rerank(t.Context(), "q", []any{"a"})
	require.ErrorContains(t, err, "no answer from")
	assert.NotContains(t, err.Error()+client.String(), "s3cret")
}
