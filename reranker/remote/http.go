package remote

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"

	"match2/reranker"
)

const maxReplyBytes = 16 << 20

var errorsByStatus = map[int]error{
	http.StatusBadRequest:            reranker.ErrInvalid,
	http.StatusRequestEntityTooLarge: reranker.ErrInvalid,
	http.StatusNotFound:              reranker.ErrUnknownModel,
	http.StatusTooManyRequests:       reranker.ErrBusy,
	http.StatusInsufficientStorage:   reranker.ErrFull,
}

// serviceError has the service's message, and wraps the error that its status stands for.
type serviceError struct {
	message string
	kind    error
}

func (e serviceError) Error() string { return e.message }
func (e serviceError) Unwrap() error { return e.kind }

func isClientError(err error) bool {
	return errors.Is(err, reranker.ErrInvalid) || errors.Is(err, reranker.ErrUnknownModel)
}

// send makes one JSON request. It gives up as soon as the replica is known to be frozen.
func (s *Scorer) send(ctx context.Context, r *replica, method, path string, message, reply any) error {
	responsive := r.whileResponsive()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(responsive, cancel)()

	status, content, err := s.roundTrip(ctx, r, method, path, message)
	switch {
	case err != nil && responsive.Err() != nil:
		err = errFrozen
	case err == nil && status == http.StatusOK:
		err = json.Unmarshal(content, reply)
	case err == nil:
		err = errorOf(status, content)
	}
	if err != nil {
		return r.wrap(err)
	}
	return nil
}

func (s *Scorer) roundTrip(
	ctx context.Context, r *replica, method, path string, message any,
) (status int, content []byte, err error) {
	var body bytes.Buffer
	if message != nil {
		encoder := json.NewEncoder(&body)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(message); err != nil {
			return 0, nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, r.url.JoinPath(path).String(), &body)
	if err != nil {
		return 0, nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	// This lets net/http send the request again when an idle connection turns out to be closed.
	request.Header["Idempotency-Key"] = nil
	if s.apiKey != "" {
		request.Header.Set("Authorization", "Bearer "+s.apiKey)
	}
	response, err := s.client.Do(request)
	if err != nil {
		return 0, nil, errors.Unwrap(err) // The outer error repeats the address.
	}
	defer response.Body.Close()
	content, err = io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
	return response.StatusCode, content, err
}

func errorOf(status int, content []byte) error {
	var refusal struct{ Message string }
	if json.Unmarshal(content, &refusal) == nil && refusal.Message != "" {
		return serviceError{refusal.Message, errorsByStatus[status]}
	}
	// Some other server answered, so its status says nothing about the request.
	return fmt.Errorf("it answered %d %s; check that it is match2 serve, of the same release",
		status, http.StatusText(status))
}
