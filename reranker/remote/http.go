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

const (
	// batchBytes of text stay under the service's limit on bodies, even if JSON escapes each byte as six.
	batchBytes    = 512 << 10
	maxReplyBytes = 16 << 20
)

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

var _ reranker.Cache = (*Replica)(nil)

// Scopes implements reranker.Cache.
func (r *Replica) Scopes(ctx context.Context, source string) ([]reranker.Scope, error) {
	request := map[string]string{"source": source}
	reply, err := send[struct{ Scopes []reranker.Scope }](ctx, r, http.MethodPost, "/cache/scopes", request)
	return reply.Scopes, err
}

// Reconcile implements reranker.Cache.
func (r *Replica) Reconcile(ctx context.Context, request reranker.ReconcileRequest) (reranker.ReconcileResult, error) {
	return send[reranker.ReconcileResult](ctx, r, http.MethodPost, "/cache/reconcile", request)
}

// Encode implements reranker.Cache.
func (r *Replica) Encode(ctx context.Context, request reranker.EncodeRequest) error {
	for _, request.Candidates = range batchesOf(reranker.Request{Candidates: request.Candidates}.Clipped().Candidates) {
		if _, err := send[struct{}](ctx, r, http.MethodPost, "/cache/encode", request); err != nil {
			return err
		}
	}
	return nil
}

// Sweep asks about a collection that the replica follows by itself.
func (r *Replica) Sweep(ctx context.Context, request reranker.SweepRequest) (reranker.SweepReport, error) {
	return send[reranker.SweepReport](ctx, r, http.MethodPost, "/sweep", request)
}

func batchesOf(candidates []reranker.Candidate) (batches [][]reranker.Candidate) {
	capacity := 0
	for _, c := range candidates {
		size := len(c.Question) + len(c.Answer) + len(c.WordingOf)
		if len(batches) == 0 || size > capacity {
			batches, capacity = append(batches, nil), batchBytes
		}
		batches[len(batches)-1] = append(batches[len(batches)-1], c)
		capacity -= size
	}
	return batches
}

// send makes one JSON request. It gives up as soon as the replica is known to be frozen.
func send[Reply any](ctx context.Context, r *Replica, method, path string, message any) (reply Reply, _ error) {
	responsive := r.whileResponsive()
	ctx, cancel := withDefaultTimeout(ctx, 0)
	defer cancel()
	defer context.AfterFunc(responsive, cancel)()

	status, content, err := r.roundTrip(ctx, method, path, message)
	switch {
	case err != nil && responsive.Err() != nil:
		err = errFrozen
	case err == nil && status == http.StatusOK:
		err = json.Unmarshal(content, &reply)
	case err == nil:
		err = errorOf(status, content)
	}
	if err != nil {
		return reply, r.wrap(err)
	}
	return reply, nil
}

func (r *Replica) roundTrip(ctx context.Context, method, path string, message any) (int, []byte, error) {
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
	if r.apiKey != "" {
		request.Header.Set("Authorization", "Bearer "+r.apiKey)
	}
	response, err := r.client.Do(request)
	if err != nil {
		return 0, nil, errors.Unwrap(err) // The outer error repeats the address.
	}
	defer response.Body.Close()
	content, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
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
