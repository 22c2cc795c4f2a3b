package weaviate

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/weaviate/weaviate-go-client/v5/weaviate/fault"
	"github.com/weaviate/weaviate/entities/models"

	"match2/internal/render"
)

var errInterrupted = fmt.Errorf("interrupted (%w)", context.Canceled)

// cause digs out what the official client wraps without an Unwrap method.
func cause(err error) error {
	for {
		wrapper, ok := errors.AsType[*fault.WeaviateClientError](err)
		if !ok || wrapper.DerivedFromError == nil {
			return err
		}
		err = wrapper.DerivedFromError
	}
}

// statusOf returns the HTTP status that the server refused with, or 0.
func statusOf(err error) int {
	if refusal, ok := errors.AsType[*fault.WeaviateClientError](cause(err)); ok && refusal.IsUnexpectedStatusCode {
		return refusal.StatusCode
	}
	return 0
}

func (c *Client) explain(err error) error {
	if err == nil {
		return nil
	}
	err = cause(err)
	if errors.Is(err, context.Canceled) {
		return errInterrupted
	}
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("no answer from Weaviate at %s (%w); start it, or check --url", c.url, failure.Err)
	}
	refusal, ok := errors.AsType[*fault.WeaviateClientError](err)
	if !ok {
		return fmt.Errorf("%s does not answer as Weaviate does (%w); check --url", c.url, err)
	}
	reason := fmt.Sprintf("%s answered %d %s: %.500s", c.url, refusal.StatusCode,
		http.StatusText(refusal.StatusCode), reasonIn(refusal.Msg))
	switch refusal.StatusCode {
	case http.StatusUnauthorized:
		reason += "; give a valid key in MATCH2_WEAVIATE_API_KEY or --api-key"
	case http.StatusForbidden:
		reason += "; use an API key that has this permission"
	}
	return errors.New(reason)
}

// reasonIn reads either shape of Weaviate's error bodies.
func reasonIn(body string) string {
	var list models.ErrorResponse
	var single struct{ Message string }
	_ = json.Unmarshal([]byte(body), &list) // Any other body is shown as it is.
	_ = json.Unmarshal([]byte(body), &single)
	return render.Line(cmp.Or(messagesOf(&list), single.Message, body))
}

func messagesOf(response *models.ErrorResponse) string {
	var messages []string
	for _, item := range response.Error {
		if item != nil {
			messages = append(messages, render.Line(item.Message))
		}
	}
	return strings.Join(messages, "; ")
}
