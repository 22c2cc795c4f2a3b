package fetch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"match2/internal/retry"
)

// stallTimeout ends a download that has stalled, as behind a firewall that drops packets.
// A slow one may take any time.
const stallTimeout = time.Minute

// hubClient keeps the token from the hosts that the hub redirects to.
// net/http would send it on to subdomains and other ports.
var hubClient = &http.Client{CheckRedirect: func(request *http.Request, earlier []*http.Request) error {
	if hub := earlier[0].URL; request.URL.Host != hub.Host || request.URL.Scheme != hub.Scheme {
		request.Header.Del("Authorization")
	}
	if len(earlier) >= 10 {
		return errors.New("stopped after 10 redirects")
	}
	return nil
}}

func get(ctx context.Context, url string) (io.ReadCloser, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	// The timer is never stopped, so it also releases the context of a download that has ended.
	silence := time.AfterFunc(stallTimeout, func() { cancel(fmt.Errorf("nothing came for %v", stallTimeout)) })
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, http.NoBody)
	if err != nil {
		return nil, err
	}
	if token := hubToken(); token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := hubClient.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		response.Body.Close()
		return nil, retry.ForStatus(response, fmt.Errorf("%s answered %s", request.URL.Redacted(), response.Status))
	}
	return watchedBody{response.Body, silence}, nil
}

type watchedBody struct {
	io.ReadCloser
	silence *time.Timer
}

func (w watchedBody) Read(p []byte) (int, error) {
	w.silence.Reset(stallTimeout)
	return w.ReadCloser.Read(p)
}
