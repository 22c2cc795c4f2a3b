package weaviate

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"syscall"

	"golang.org/x/sync/errgroup"

	"match2/internal/retry"
)

// RequestsAtOnce is how many requests a job that handles objects one by one has under way.
const RequestsAtOnce = 16

// ForEach calls do for RequestsAtOnce items at a time. The first error cancels the others' context.
func ForEach[T any](ctx context.Context, items []T, do func(ctx context.Context, index int, item T) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(RequestsAtOnce)
	for i, item := range items {
		group.Go(func() error { return do(ctx, i, item) })
	}
	return group.Wait()
}

var errInterrupted = fmt.Errorf("interrupted (%w)", context.Canceled)

// rest sends one request and decodes the reply, unless that is nil. Numbers keep their digits.
func (c *Client) rest(ctx context.Context, method, path string, body, reply any) (err error) {
	var sent, received []byte
	if body != nil {
		if sent, err = json.Marshal(body); err != nil {
			return err
		}
	}
	send := func() ([]byte, error) { return c.send(ctx, method, path, sent) }
	if c.onRetry == nil {
		received, err = send()
	} else {
		received, err = retry.Do(ctx, c.onRetry, send)
	}
	if errors.Is(err, context.Canceled) {
		return errInterrupted
	}
	if err != nil || reply == nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(received))
	decoder.UseNumber()
	if err := decoder.Decode(reply); err != nil {
		return fmt.Errorf("%s does not answer as Weaviate does (%w); check --url", c.url, err)
	}
	return nil
}

func get[Reply any](ctx context.Context, c *Client, path string) (reply Reply, err error) {
	err = c.rest(ctx, http.MethodGet, path, nil, &reply)
	return reply, err
}

// send marks the errors that are worth another try.
func (c *Client) send(ctx context.Context, method, path string, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.url+"/v1"+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = c.header.Clone()
	response, err := c.http.Do(request)
	if err != nil {
		if failure, ok := errors.AsType[*url.Error](err); ok {
			err = failure.Err
		}
		err = fmt.Errorf("no answer from Weaviate at %s (%w); start it, or check --url", c.url, err)
		// A server that has answered before is restarting. Otherwise the address is more likely wrong.
		if errors.Is(err, syscall.ECONNREFUSED) && c.reached.Load() {
			return nil, retry.Transient(err)
		}
		return nil, err
	}
	defer response.Body.Close()
	c.reached.Store(true)
	received, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, fmt.Errorf("the reply of Weaviate at %s broke off: %w", c.url, err)
	}
	if response.StatusCode != http.StatusOK && response.StatusCode != http.StatusNoContent {
		return nil, retry.ForStatus(response, c.replyError(response.StatusCode, received))
	}
	return received, nil
}

// batch posts a list of count items, and returns for each the reason why it was refused, or nil.
func (c *Client) batch(ctx context.Context, path string, body any, count int) ([]error, error) {
	if count == 0 {
		return nil, nil
	}
	var results []struct {
		Result struct{ Errors *errorBody }
	}
	if err := c.rest(ctx, http.MethodPost, path, body, &results); err != nil {
		return nil, err
	}
	if len(results) != count {
		return nil, fmt.Errorf("%s confirmed %d of %d items of a batch", c.url, len(results), count)
	}
	refusals := make([]error, count)
	for i, item := range results {
		if item.Result.Errors != nil {
			refusals[i] = errors.New(item.Result.Errors.reason("no reason given"))
		}
	}
	return refusals, nil
}
