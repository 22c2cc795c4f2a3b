package fetch

import (
	"context"
	"io"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// slowHub sends ten digits, each just in time, and then nothing.
type slowHub struct{}

func (slowHub) RoundTrip(r *http.Request) (*http.Response, error) {
	body, sender := io.Pipe()
	context.AfterFunc(r.Context(), func() { sender.CloseWithError(context.Cause(r.Context())) })
	go func() {
		for _, digit := range "0123456789" {
			time.Sleep(stallTimeout - time.Second)
			_, _ = io.WriteString(sender, string(digit))
		}
	}()
	return &http.Response{StatusCode: http.StatusOK, Body: body}, nil
}

func TestADownloadMayBeSlowButNotStall(t *testing.T) {
	hubClient.Transport = slowHub{}
	defer func() { hubClient.Transport = nil }()
	synctest.Test(t, func(t *testing.T) {
		body, err := get(t.Context(), "http://hub.invalid")
		require.NoError(t, err)
		defer body.Close()
		content, err := io.ReadAll(body)
		assert.Equal(t, "0123456789", string(content))
		assert.ErrorContains(t, err, "nothing came for 1m0s")
	})
}
