package weaviate

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"match2/internal/render"
)

// status is that of a reply which reports no success. The error for the reply wraps it.
type status int

// Kinds of failure that concern one request, and need not end a run over many objects.
const (
	ErrNotFound status = http.StatusNotFound
	ErrRefused  status = http.StatusUnprocessableEntity
	// ErrFailed is a fault of the server, or of its vectorizer.
	// Unlike ErrRefused, it shows nothing of what a key may do.
	ErrFailed status = http.StatusInternalServerError
)

func (s status) Error() string { return fmt.Sprintf("%d %s", int(s), http.StatusText(int(s))) }

func unlessNotFound(err error) error {
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	return err
}

var adviceFor = map[int]string{
	http.StatusUnauthorized: "; give a valid key in MATCH2_WEAVIATE_API_KEY or --api-key",
	http.StatusForbidden:    "; use an API key that has this permission",
}

func (c *Client) replyError(code int, body []byte) error {
	var decoded errorBody
	_ = json.Unmarshal(body, &decoded) // Any other body is shown as it is.
	reason := decoded.reason(string(body))
	if reason != "" {
		reason = fmt.Sprintf(": %.500s", reason)
	}
	return fmt.Errorf("%s answered %w%s%s", c.url, status(code), reason, adviceFor[code])
}

// errorBody has both shapes in which Weaviate reports errors.
type errorBody struct {
	Error   []struct{ Message string }
	Message string
}

func (b errorBody) reason(otherwise string) string {
	var messages []string
	for _, item := range b.Error {
		messages = append(messages, item.Message)
	}
	return render.Line(cmp.Or(strings.Join(messages, "; "), b.Message, otherwise))
}
