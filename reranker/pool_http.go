package reranker

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"

	"match2/internal/serving/wire"
)

const maxReplyBytes = 16 << 20

// serviceError carries the service's own words, and the kind of error that its status stands for.
type serviceError struct {
	message string
	kind    error
}

func (e serviceError) Error() string { return e.message }
func (e serviceError) Unwrap() error { return e.kind }

func (p *pool) send(ctx context.Context, r *replica, method, path string, message, reply any) (err error) {
	var body []byte
	if message != nil {
		if body, err = json.Marshal(message); err != nil {
			return err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, r.url.JoinPath(path).String(), bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	// Marks the request as safe to send again when a kept connection turns out to be closed.
	request.Header["Idempotency-Key"] = nil
	if p.apiKey != "" {
		request.Header.Set("Authorization", "Bearer "+p.apiKey)
	}
	response, err := p.client.Do(request)
	if err != nil {
		return fmt.Errorf("scoring service: %w", err)
	}
	defer response.Body.Close()
	content, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
	if err == nil && response.StatusCode == http.StatusOK {
		err = json.Unmarshal(content, reply)
	} else if err == nil {
		err = errorOf(response, content)
	}
	if err != nil {
		return fmt.Errorf("scoring service %s: %w", r.url.Redacted(), err)
	}
	return nil
}

func errorOf(response *http.Response, content []byte) error {
	var body wire.Refusal
	if json.Unmarshal(content, &body) != nil || body.Message == "" {
		// Some other server answered, so its status says nothing of the request.
		return serviceError{message: "it answered " + response.Status}
	}
	kinds := map[int]error{
		http.StatusBadRequest:      ErrInvalid,
		http.StatusNotFound:        ErrUnknownModel,
		http.StatusTooManyRequests: ErrBusy,
	}
	return serviceError{body.Message, kinds[response.StatusCode]}
}
