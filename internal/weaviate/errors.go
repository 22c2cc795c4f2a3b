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

// Kinds of failure that concern one request, and need not end a run over many objects.
var (
	ErrNotFound = errors.New("not found")
	ErrRefused  = errors.New("refused")
	// ErrFailed is a fault of the server, or of its vectorizer.
	// Unlike ErrRefused, it shows nothing of what a key may do.
	ErrFailed = errors.New("failed")

	errForbidden = errors.New("forbidden")
)

var errorOfStatus = map[int]error{
	http.StatusNotFound:            ErrNotFound,
	http.StatusForbidden:           errForbidden,
	http.StatusUnprocessableEntity: ErrRefused,
	http.StatusInternalServerError: ErrFailed,
}

func unlessNotFound(err error) error {
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	return err
}

// statusError is a reply that reports no success.
type statusError struct {
	url    string
	status int
	reason string
}

func (e statusError) Unwrap() error { return errorOfStatus[e.status] }

func (e statusError) Error() string {
	message := fmt.Sprintf("%s answered %d %s", e.url, e.status, http.StatusText(e.status))
	if e.reason != "" {
		message += fmt.Sprintf(": %.500s", e.reason)
	}
	switch e.status {
	case http.StatusUnauthorized:
		message += "; give a valid key in MATCH2_WEAVIATE_API_KEY or --api-key"
	case http.StatusForbidden:
		message += "; use an API key that has this permission"
	}
	return message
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

func reasonIn(body []byte) string {
	var decoded errorBody
	_ = json.Unmarshal(body, &decoded) // Any other body is shown as it is.
	return decoded.reason(string(body))
}
