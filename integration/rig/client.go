package rig

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
)

// JSON is an object to send.
type JSON = map[string]any

// Client speaks to Weaviate, or over HTTP to match2 serve, in their own terms and not through our code.
type Client struct {
	Address string
	GRPC    string
	Headers map[string]string
}

// With returns a client that also sends a header, or gRPC metadata.
func (c Client) With(header, value string) Client {
	headers := map[string]string{}
	maps.Copy(headers, c.Headers)
	headers[header], c.Headers = value, headers
	return c
}

// As returns a client that sends an API key.
func (c Client) As(key string) Client { return c.With("Authorization", "Bearer "+key) }

// Try sends body as JSON, unless it is nil.
func (c Client) Try(t testing.TB, method, path string, body any) (status int, reply string) {
	t.Helper()
	var content bytes.Buffer
	if body != nil {
		require.NoError(t, json.NewEncoder(&content).Encode(body))
	}
	request, err := http.NewRequestWithContext(t.Context(), method, c.Address+path, &content)
	require.NoError(t, err)
	request.Header.Set("Content-Type", "application/json")
	for name, value := range c.Headers {
		request.Header.Set(name, value)
	}
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response.StatusCode, string(text)
}

// Do is Try for a request that must succeed.
func (c Client) Do(t testing.TB, method, path string, body any) string {
	t.Helper()
	status, reply := c.Try(t, method, path, body)
	require.Equal(t, 2, status/100, "%s %s: %d %s", method, path, status, reply)
	return reply
}

// Decode reads a JSON reply.
func Decode[T any](t testing.TB, text string) (value T) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(text), &value), text)
	return value
}

// ID returns the UUID that a name stands for.
func ID(name string) string { return uuid.NewSHA1(uuid.NameSpaceURL, []byte(name)).String() }

// Links returns the value of a reference to the named objects.
func Links(class string, names ...string) []JSON {
	links := make([]JSON, len(names))
	for i, name := range names {
		links[i] = JSON{"beacon": fmt.Sprintf("weaviate://localhost/%s/%s", class, ID(name))}
	}
	return links
}

// Property returns a property's definition.
func Property(name string, dataTypes ...string) JSON {
	return JSON{"name": name, "dataType": dataTypes}
}

// Put creates or replaces objects, given as their properties by name. The tenant may be empty.
func (c Client) Put(t testing.TB, class, tenant string, objects map[string]JSON) {
	t.Helper()
	var batch []JSON
	for name, properties := range objects {
		batch = append(batch, JSON{"class": class, "tenant": tenant, "id": ID(name), "properties": properties})
	}
	reply := c.Do(t, http.MethodPost, "/v1/batch/objects?consistency_level=ALL", JSON{"objects": batch})
	require.NotContains(t, reply, `"FAILED"`)
}

// Configure merges settings into a collection's moduleConfig, as Weaviate's clients do.
func (c Client) Configure(t testing.TB, class, module string, settings JSON) (status int, reply string) {
	t.Helper()
	definition := Decode[JSON](t, c.Do(t, http.MethodGet, "/v1/schema/"+class, nil))
	config, _ := definition["moduleConfig"].(JSON)
	if config == nil {
		config = JSON{}
	}
	config[module], definition["moduleConfig"] = settings, config
	return c.Try(t, http.MethodPut, "/v1/schema/"+class, definition)
}
