package weaviate

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync/atomic"
	"syscall"

	"match2/internal/retry"
)

// RequestsAtOnce is how many requests a job that handles objects one by one has under way.
const RequestsAtOnce = 16

func newTransport(onRetry func(note string)) http.RoundTripper {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = RequestsAtOnce
	if onRetry == nil {
		return transport
	}
	return &retrying{next: transport, onRetry: onRetry}
}

// retrying repeats requests, so it is only for jobs whose requests may be sent twice.
type retrying struct {
	next    http.RoundTripper
	onRetry func(note string)
	reached atomic.Bool
}

var errStatus = errors.New("answered")

func (r *retrying) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := retry.Do(request.Context(), r.onRetry, func() (*http.Response, error) {
		response, err := r.once(request)
		switch {
		// A server that has answered before is restarting. Otherwise the address is more likely wrong.
		case errors.Is(err, syscall.ECONNREFUSED) && r.reached.Load():
			return nil, retry.Passing(err)
		case err != nil:
			return nil, err
		case response.StatusCode >= http.StatusBadRequest:
			return response, retry.ForStatus(response, fmt.Errorf("Weaviate %w %s", errStatus, response.Status))
		}
		return response, nil
	})
	if err != nil && !errors.Is(err, errStatus) {
		return nil, err
	}
	return response, nil
}

// once reads the whole reply, as a connection may drop in the middle of it.
func (r *retrying) once(request *http.Request) (response *http.Response, err error) {
	request = request.Clone(request.Context())
	if request.GetBody != nil {
		if request.Body, err = request.GetBody(); err != nil {
			return nil, err
		}
	}
	if response, err = r.next.RoundTrip(request); err != nil {
		return nil, err
	}
	r.reached.Store(true)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, err
}
