// Package cohere has the format of Cohere's POST /v2/rerank, with a few additions, and a client for it.
package cohere

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"match2/internal/retry"
)

// ModelPrefix starts the names that Cohere's clients send by default, such as rerank-v3.5.
// The service takes them for its default model.
const ModelPrefix = "rerank-"

const (
	requestTimeout = 2 * time.Minute
	maxReplyBytes  = 64 << 20
)

// Client is one model of one service.
type Client struct {
	endpoint   *url.URL
	model, key string
	http       *http.Client
}

// New returns a client. An address without a path gets /v2/rerank. The model and the key may be empty.
func New(address, model, key string) (*Client, error) {
	endpoint, err := url.Parse(address)
	if err != nil || endpoint.Host == "" || endpoint.Scheme != "http" && endpoint.Scheme != "https" {
		return nil, errors.New("the address must look like https://host or https://host/v2/rerank")
	}
	if strings.Trim(endpoint.Path, "/") == "" {
		endpoint.Path = Path
	}
	return &Client{endpoint, model, key, &http.Client{
		Timeout: requestTimeout,
		// The users' texts go to the address that they gave, and no further.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

// String names the service without any secret that its address holds.
func (c *Client) String() string {
	return strings.TrimSpace(c.endpoint.Scheme + "://" + c.endpoint.Host + c.endpoint.Path + " " + c.model)
}

// Rerank returns a score for each document, in the documents' order. A document is anything that the
// service takes, usually a string. It waits and tries again while the service says that it is busy.
func (c *Client) Rerank(ctx context.Context, query string, documents []any) ([]float64, error) {
	body, err := json.Marshal(Request[[]any]{
		Model: c.model, Query: query, Documents: documents, TopN: new(len(documents)),
	})
	if err != nil {
		return nil, err
	}
	return retry.Do(ctx, func(string) {}, func() ([]float64, error) {
		reply, err := c.post(ctx, body)
		if err != nil {
			return nil, err
		}
		return scoresOf(reply, len(documents))
	})
}

func (c *Client) post(ctx context.Context, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.endpoint.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if c.key != "" {
		request.Header.Set("Authorization", "Bearer "+c.key)
	}
	response, err := c.http.Do(request)
	if err != nil {
		// The outer error repeats the whole address.
		return nil, fmt.Errorf("no answer from %s (%w); check the address, and that the service runs",
			c.endpoint.Host, cmp.Or(errors.Unwrap(err), err))
	}
	defer func() { _ = response.Body.Close() }()
	content, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
	if err == nil && response.StatusCode != http.StatusOK {
		err = retry.ForStatus(response, c.refusal(response.StatusCode, content))
	}
	return content, err
}

func (c *Client) refusal(status int, body []byte) error {
	var problem Refusal
	_ = json.Unmarshal(body, &problem) // Any other body is shown as it is.
	message := cmp.Or(problem.Message, strings.TrimSpace(string(body)))
	if c.key != "" {
		message = strings.ReplaceAll(message, c.key, "[key]")
	}
	advice := ""
	if status == http.StatusUnauthorized || status == http.StatusForbidden {
		advice = "; check the key"
	}
	return fmt.Errorf("%s answered %d %s: %.200q%s",
		c.endpoint.Host, status, http.StatusText(status), message, advice)
}

func scoresOf(body []byte, documents int) ([]float64, error) {
	// Other services fill the rest of the reply in their own ways.
	var parsed struct{ Results []Result }
	if err := json.Unmarshal(body, &parsed); err != nil {
		return nil, fmt.Errorf("the reply is not that of /v2/rerank (%w); check the address", err)
	}
	if len(parsed.Results) != documents {
		return nil, fmt.Errorf("the reply has %d results for %d documents", len(parsed.Results), documents)
	}
	// A document that is left out must not count as a score of 0.
	scores, seen := make([]float64, documents), make([]bool, documents)
	for _, result := range parsed.Results {
		if result.Index < 0 || result.Index >= documents || seen[result.Index] || result.Score == nil {
			return nil, fmt.Errorf(
				"the reply's result for index %d is out of range, repeated or has no relevance_score", result.Index)
		}
		scores[result.Index], seen[result.Index] = *result.Score, true
	}
	return scores, nil
}
