package serving

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"match2/internal/serving/cohere"
	"match2/reranker"
)

// statusClientLeft is nginx's code for a caller who hung up. It shows only in the metrics.
const statusClientLeft = 499

var errKey = errors.New("the API key is missing or wrong; send the service's MATCH2_API_KEY as a bearer token")

// endpoint turns a function into a route. A request is in the queue, if there is one, only from when its body has
// arrived until its reply is ready. So a slow client delays nobody.
func endpoint[In, Out any](s *service, queue *Queue, answer func(context.Context, In) (Out, error)) http.Handler {
	work := func(ctx context.Context, body []byte) (any, error) {
		if queue != nil {
			leave, err := queue.Enter()
			if err != nil {
				return nil, err
			}
			defer leave()
		}
		var request In
		if err := decode(body, &request); err != nil {
			return nil, err
		}
		return answer(ctx, request)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		connection, body := http.NewResponseController(w), &requestBody{memory: s.bodyMemory, request: r}
		// The memory is held while the reply is written, because that may repeat the documents.
		defer body.release()
		var reply any
		content, err := body.readAll(connection)
		if err == nil {
			reply, err = work(r.Context(), content)
		}
		if err != nil {
			body.release()
		}
		defer s.bodyMemory.track(connection.SetWriteDeadline)()
		s.respond(w, r, reply, err)
	})
}

func invalid(format string, values ...any) error {
	return fmt.Errorf("%w: %w", reranker.ErrInvalid, fmt.Errorf(format, values...))
}

// respond sends the reply, or else the error.
func (s *service) respond(w http.ResponseWriter, r *http.Request, reply any, err error) {
	var body []byte
	if err == nil {
		body, err = encode(reply)
	}
	status := statusOf(r, err)
	switch status {
	case http.StatusUnauthorized, http.StatusRequestEntityTooLarge, http.StatusRequestTimeout:
		// Otherwise net/http would wait for the rest of the body.
		w.Header().Set("Connection", "close")
	case http.StatusTooManyRequests:
		w.Header().Set("Retry-After", "1")
	case http.StatusInternalServerError:
		s.Log.Error("request failed", "route", r.Pattern, "error", err)
	}
	if errors.Is(err, errNoMemory) {
		s.queue.refused.Inc()
	}
	if err != nil {
		body, _ = encode(cohere.Refusal{Message: err.Error(), Error: err.Error()}) // Strings always encode.
	}
	_ = http.NewResponseController(w).SetWriteDeadline(transferDeadline(int64(len(body))))
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(body) // It fails only if the client has left, or does not read.
}

var statuses = map[error]int{
	nil:                      http.StatusOK,
	errKey:                   http.StatusUnauthorized,
	errTooLarge:              http.StatusRequestEntityTooLarge,
	errTooSlow:               http.StatusRequestTimeout,
	reranker.ErrInvalid:      http.StatusBadRequest,
	reranker.ErrUnknownModel: http.StatusNotFound,
	reranker.ErrBusy:         http.StatusTooManyRequests,
	reranker.ErrFull:         http.StatusInsufficientStorage,
}

func statusOf(r *http.Request, err error) int {
	for kind, status := range statuses {
		if errors.Is(err, kind) {
			return status
		}
	}
	if r.Context().Err() != nil {
		return statusClientLeft
	}
	return http.StatusInternalServerError
}
