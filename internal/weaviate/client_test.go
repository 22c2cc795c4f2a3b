package weaviate

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/weaviate/weaviate/entities/models"
)

func clientAnswered(t *testing.T, status int, body string) *Client {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "Bearer key", r.Header.Get("Authorization"))
		assert.NotContains(t, r.URL.Path, "/v1/v1")
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}))
	t.Cleanup(server.Close)
	client, err := New(Config{URL: server.URL + "/v1/", APIKey: "key\n"})
	require.NoError(t, err)
	return client
}

func TestABadConfigIsRefusedWithoutItsPassword(t *testing.T) {
	for _, url := range []string{"", "localhost:8080", "ftp://localhost", "http://me:secret@localhost"} {
		_, err := New(Config{URL: url})
		require.ErrorContains(t, err, "must look like", url)
		assert.NotContains(t, err.Error(), "secret")
	}
	_, err := New(Config{URL: "http://localhost", Tenant: `a"b`})
	require.ErrorContains(t, err, "not a tenant's name")
	_, err = CollectionName("A { b }")
	assert.ErrorContains(t, err, "not a collection's name")
}

func TestErrorsSayWhatToDo(t *testing.T) {
	for _, c := range []struct {
		status        int
		body, message string
	}{
		{200, `{"version": "1.39.0", "modules": {"other": {}}}`, "lacks the module ours"},
		{200, `{}`, "is not a Weaviate server"},
		{404, ``, "is not a Weaviate server"},
		{200, `<html>`, "check --url"},
		{401, `{"message": "bad key"}`, "bad key; give a valid key"},
		{403, `{"error": [{"message": "no\u001b"}]}`, `no\u001b; use an API key that has this permission`},
		{502, "upstream\nis down", "502 Bad Gateway: upstream is down"},
	} {
		client := clientAnswered(t, c.status, c.body)
		_, err := client.RequireModule(t.Context(), "ours")
		assert.ErrorContains(t, err, c.message)
	}
}

func TestAnInterruptionIsNotAnAbsentServer(t *testing.T) {
	// It drops each connection. The port of a closed server could go to another test.
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		panic(http.ErrAbortHandler)
	}))
	defer server.Close()
	client, err := New(Config{URL: server.URL})
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = client.Collection(ctx, "Question")
	require.ErrorIs(t, err, context.Canceled)
	assert.NotContains(t, err.Error(), "--url")

	_, err = client.Collection(t.Context(), "Question")
	assert.ErrorContains(t, err, "start it, or check --url")
}

func TestPutAccountsForEveryObject(t *testing.T) {
	client := clientAnswered(t, 200,
		`[{"result": {}}, {"result": {"errors": {"error": [{"message": "too long"}]}}}]`)
	refusals, err := client.Put(t.Context(), []*models.Object{{}, {}})
	require.NoError(t, err)
	require.NoError(t, refusals[0])
	require.EqualError(t, refusals[1], "too long")

	_, err = client.Put(t.Context(), []*models.Object{{}, {}, {}})
	assert.ErrorContains(t, err, "confirmed 2 of 3")
}

// An import would take an absent tenant for an empty one, and write over what it holds.
func TestOnlyA404MeansThatATenantIsAbsent(t *testing.T) {
	for status, exists := range map[int]bool{200: true, 404: false} {
		client := clientAnswered(t, status, "")
		has, err := client.AsTenant("acme").HasTenant(t.Context(), "Question")
		require.NoError(t, err)
		assert.Equal(t, exists, has)
	}
	client := clientAnswered(t, 500, "")
	_, err := client.AsTenant("acme").HasTenant(t.Context(), "Question")
	assert.ErrorIs(t, err, ErrFailed)
}

func TestLiteralEscapesAsGraphQLDoes(t *testing.T) {
	assert.Equal(t, `["a\"}) \\ \u001b\n<é>"]`, Literal([]string{"a\"}) \\ \x1b\n<é>"}))
}
