package weaviate

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/weaviate/weaviate-go-client/v5/weaviate/except"
)

// Kinds of failure that concern one request, and need not end a run over many objects.
var (
	ErrNotFound = errors.New("not found")
	ErrRefused  = errors.New("refused")
	// ErrFailed is a fault of the server, or of its vectorizer.
	// Unlike ErrRefused, it shows nothing of what a key may do.
	ErrFailed = errors.New("failed")

	errForbidden = errors.New("forbidden")
)

type kindError struct {
	error
	kind error
}

func (e kindError) Is(target error) bool { return target == e.kind }

// rest sends one request and decodes the reply, unless that is nil. Numbers keep their digits.
func (c *Client) rest(ctx context.Context, method, path string, body, reply any) error {
	response, err := c.connection.RunREST(ctx, path, method, body)
	err = except.CheckResponseDataErrorAndStatusCode(response, err, http.StatusOK, http.StatusNoContent)
	if err == nil && reply != nil {
		decoder := json.NewDecoder(bytes.NewReader(response.Body))
		decoder.UseNumber()
		err = decoder.Decode(reply)
	}
	switch statusOf(err) {
	case http.StatusNotFound:
		return kindError{c.explain(err), ErrNotFound}
	case http.StatusForbidden:
		return kindError{c.explain(err), errForbidden}
	case http.StatusUnprocessableEntity:
		return kindError{c.explain(err), ErrRefused}
	case http.StatusInternalServerError:
		return kindError{c.explain(err), ErrFailed}
	}
	return c.explain(err)
}
