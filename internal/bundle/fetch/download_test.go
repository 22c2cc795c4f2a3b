package fetch

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/tools/testenv"
)

func TestADownloadMayBeSlowButNotStall(t *testing.T) {
	testenv.Slow(t)
	defer func(before time.Duration) { stallTimeout = before }(stallTimeout)
	stallTimeout = time.Second
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for _, part := range r.URL.RawQuery {
			_, _ = io.WriteString(w, string(part))
			_ = http.NewResponseController(w).Flush()
			time.Sleep(150 * time.Millisecond)
		}
		<-r.Context().Done()
	}))
	defer hub.Close()

	_, err := get(t.Context(), hub.URL)
	assert.ErrorContains(t, err, "nothing came for 1s")

	body, err := get(t.Context(), hub.URL+"?0123456789")
	require.NoError(t, err)
	defer body.Close()
	content, err := io.ReadAll(body)
	assert.Equal(t, "0123456789", string(content))
	assert.ErrorContains(t, err, "nothing came for 1s")
}
