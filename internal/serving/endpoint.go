package serving

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"match2/internal/serving/wire"
	"match2/reranker"
)

const (
	maxBodyBytes = 64 << 20
	// bodyTimeout keeps a stalled client from holding a place in the queue.
	bodyTimeout = time.Minute
	// statusClientLeft is nginx's code for a caller who hung up. It shows only in the metrics.
	statusClientLeft = 499
)

// endpoint makes a route of a function. A request takes its place in the queue before its body is read,
// so that a full queue refuses at once and bounds memory.
func endpoint[Request any](s *service, answer func(context.Context, Request) (any, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		leave, err := s.queue.Enter()
		if err != nil {
			s.fail(w, r, err)
			return
		}
		defer leave()
		var request Request
		var reply any
		if err = readJSON(w, r, &request); err == nil {
			reply, err = answer(r.Context(), request)
		}
		if err != nil {
			s.fail(w, r, err)
			return
		}
		writeJSON(w, http.StatusOK, reply)
	})
}

func readJSON(w http.ResponseWriter, r *http.Request, target any) error {
	if r.ContentLength > maxBodyBytes {
		return &http.MaxBytesError{Limit: maxBodyBytes}
	}
	// Only a test's recorder lacks deadlines.
	controller := http.NewResponseController(w)
	_ = controller.SetReadDeadline(time.Now().Add(bodyTimeout))
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBodyBytes))
	_ = controller.SetReadDeadline(time.Time{})
	if err == nil {
		err = json.Unmarshal(body, target)
	}
	if wrongType, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if wrongType.Field == "" {
			return invalid("the body must be a JSON object")
		}
		return invalid("%q cannot be a JSON %s", wrongType.Field, wrongType.Value)
	}
	if err != nil {
		return invalid("the body is not readable JSON: %w", err)
	}
	return nil
}

func invalid(format string, values ...any) error {
	return fmt.Errorf("%w: %w", reranker.ErrInvalid, fmt.Errorf(format, values...))
}

func (s *service) fail(w http.ResponseWriter, r *http.Request, err error) {
	_, tooLarge := errors.AsType[*http.MaxBytesError](err)
	switch {
	case tooLarge:
		refuse(w, http.StatusRequestEntityTooLarge, fmt.Sprintf("the body is larger than %d MiB; send fewer or shorter documents", maxBodyBytes>>20))
	case errors.Is(err, reranker.ErrInvalid):
		refuse(w, http.StatusBadRequest, err.Error())
	case errors.Is(err, reranker.ErrUnknownModel):
		refuse(w, http.StatusNotFound, err.Error())
	case errors.Is(err, reranker.ErrBusy):
		w.Header().Set("Retry-After", "1")
		refuse(w, http.StatusTooManyRequests, err.Error())
	case r.Context().Err() != nil:
		refuse(w, statusClientLeft, "the request was cancelled")
	default:
		s.Log.Error("request failed", "route", r.Pattern, "error", err)
		refuse(w, http.StatusInternalServerError, err.Error())
	}
}

func refuse(w http.ResponseWriter, status int, cause string) {
	writeJSON(w, status, wire.Refusal{Message: cause, Error: cause})
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // fails only when the caller has left
}
