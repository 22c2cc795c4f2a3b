package serving

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"match2/internal/serving/cohere"
	"match2/reranker"
)

// statusClientLeft is nginx's code for a caller who hung up. It shows only in the metrics.
const statusClientLeft = 499

// endpoint turns a function into a route. A request is in the queue only from when its body has arrived until its
// reply is ready, so a slow client delays nobody.
func endpoint[Request any](
	s *service, enter func() (func(), error), answer func(context.Context, Request) (any, error),
) http.Handler {
	work := func(ctx context.Context, body []byte) ([]byte, error) {
		leave, err := enter()
		if err != nil {
			return nil, err
		}
		defer leave()
		var request Request
		if err := decode(body, &request); err != nil {
			return nil, err
		}
		reply, err := answer(ctx, request)
		if err != nil {
			return nil, err
		}
		return encode(reply)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body := s.bodyMemory.open(w, r)
		defer body.release()
		content, err := body.readAll()
		if err == nil {
			content, err = work(r.Context(), content)
		}
		if err != nil {
			body.release()
			s.fail(w, r, err)
			return
		}
		body.reply(w, content)
	})
}

func decode(body []byte, target any) error {
	err := json.Unmarshal(body, target)
	wrongType, isWrongType := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case err == nil || errors.Is(err, reranker.ErrInvalid):
		return err
	case !isWrongType:
		return invalid("the body is not readable JSON: %w", err)
	case wrongType.Field == "":
		return invalid("the body must be a JSON object")
	default:
		// The path also names the Go structs that are embedded.
		key := wrongType.Field[strings.LastIndex(wrongType.Field, ".")+1:]
		return invalid("%q cannot be a JSON %.40s", key, wrongType.Value)
	}
}

func encode(reply any) ([]byte, error) {
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	// Otherwise a reply that repeats a request's text could be six times its size.
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(reply)
	return body.Bytes(), err
}

func invalid(format string, values ...any) error {
	return fmt.Errorf("%w: %w", reranker.ErrInvalid, fmt.Errorf(format, values...))
}

func (s *service) fail(w http.ResponseWriter, r *http.Request, err error) {
	switch {
	case errors.Is(err, errTooLarge):
		refuseUnread(w, http.StatusRequestEntityTooLarge, err.Error())
	case errors.Is(err, errTooSlow):
		refuseUnread(w, http.StatusRequestTimeout, err.Error())
	case errors.Is(err, reranker.ErrInvalid):
		refuse(w, http.StatusBadRequest, err.Error())
	case errors.Is(err, reranker.ErrUnknownModel):
		refuse(w, http.StatusNotFound, err.Error())
	case errors.Is(err, reranker.ErrBusy):
		if errors.Is(err, errNoMemory) {
			s.queue.refused.Inc()
		}
		w.Header().Set("Retry-After", "1")
		refuse(w, http.StatusTooManyRequests, err.Error())
	case errors.Is(err, reranker.ErrFull):
		refuse(w, http.StatusInsufficientStorage, err.Error())
	case r.Context().Err() != nil:
		refuse(w, statusClientLeft, "the request was cancelled")
	default:
		s.Log.Error("request failed", "route", r.Pattern, "error", err)
		refuse(w, http.StatusInternalServerError, err.Error())
	}
}

func refuse(w http.ResponseWriter, status int, cause string) {
	body, _ := encode(cohere.Refusal{Message: cause, Error: cause}) // strings always encode
	writeBody(w, status, body)
}

// refuseUnread ends the connection, so that net/http answers without waiting for the rest of the body.
func refuseUnread(w http.ResponseWriter, status int, cause string) {
	w.Header().Set("Connection", "close")
	refuse(w, status, cause)
}
