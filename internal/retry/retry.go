// Package retry repeats a request that failed for a transient reason, with backoff.
package retry

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/cenkalti/backoff/v5"
)

const (
	// Six tries, with waits that double from half a second, span about 15 seconds.
	tries     = 6
	firstWait = 500 * time.Millisecond
	// longestWait bounds what a server may ask for with Retry-After, in seconds.
	longestWait = 60
)

var transientStatuses = []int{
	http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout,
}

// transient is an error that is worth another try, perhaps after the time that the server asked for.
type transient struct {
	error
	after error
}

func (t transient) Unwrap() error { return errors.Join(t.error, t.after) }

// Transient marks an error as worth another try.
func Transient(err error) error { return transient{error: err} }

// ForStatus marks err, which describes the response, if the status is one of a busy or restarting server.
func ForStatus(response *http.Response, err error) error {
	if !slices.Contains(transientStatuses, response.StatusCode) {
		return err
	}
	marked := transient{error: err}
	if seconds, err := strconv.Atoi(response.Header.Get("Retry-After")); err == nil && seconds >= 0 {
		marked.after = backoff.RetryAfter(min(seconds, longestWait))
	}
	return marked
}

// isTransient knows marked errors, and dropped connections.
func isTransient(err error) bool {
	_, marked := errors.AsType[transient](err)
	dropped := []error{io.EOF, io.ErrUnexpectedEOF, syscall.ECONNRESET, syscall.ECONNABORTED, syscall.EPIPE}
	// net/http does not export these errors.
	unexported := []string{"http2: ", "stream error: ", "http: server closed idle connection"}
	return marked || slices.ContainsFunc(dropped, func(kind error) bool { return errors.Is(err, kind) }) ||
		slices.ContainsFunc(unexported, func(words string) bool { return strings.Contains(err.Error(), words) })
}

// Do calls try until it succeeds, fails for good, or has had its tries. It returns what the last try did.
func Do[T any](ctx context.Context, onNote func(note string), try func() (T, error)) (T, error) {
	waits := backoff.NewExponentialBackOff()
	waits.InitialInterval, waits.Multiplier = firstWait, 2
	return backoff.Retry(ctx, func() (T, error) {
		result, err := try()
		if err != nil && !isTransient(err) {
			err = backoff.Permanent(err)
		}
		return result, err
	}, backoff.WithBackOff(waits), backoff.WithMaxTries(tries), backoff.WithNotify(func(err error, wait time.Duration) {
		onNote(fmt.Sprintf("%v; trying again in %v", err, wait.Round(100*time.Millisecond)))
	}))
}
