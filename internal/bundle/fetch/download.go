package fetch

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"time"
)

// longestSilence ends a download that has stalled, as behind a firewall that drops packets. A slow one may take any time.
var longestSilence = time.Minute

func get(ctx context.Context, url string) (io.ReadCloser, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	silence := time.AfterFunc(longestSilence, func() { cancel(fmt.Errorf("nothing came for %v", longestSilence)) })
	stop := func() { silence.Stop(); cancel(nil) }
	body, err := request(ctx, url)
	if err != nil {
		stop()
		return nil, err
	}
	return watchedBody{body, silence, stop}, nil
}

func request(ctx context.Context, url string) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, http.NoBody)
	if err != nil {
		return nil, err
	}
	if token := os.Getenv("HF_TOKEN"); token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		response.Body.Close()
		return nil, fmt.Errorf("%s answered %s", request.URL.Redacted(), response.Status)
	}
	return response.Body, nil
}

type watchedBody struct {
	body    io.ReadCloser
	silence *time.Timer
	stop    func()
}

func (w watchedBody) Read(p []byte) (int, error) {
	w.silence.Reset(longestSilence)
	return w.body.Read(p)
}

func (w watchedBody) Close() error {
	defer w.stop()
	return w.body.Close()
}
