package serving_test

import (
	"encoding/json"
	"net/http"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/go-openapi/spec"
	"github.com/go-openapi/strfmt"
	"github.com/go-openapi/validate"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"match2/internal/config"
	"match2/internal/serving"
	"match2/tools/testenv"
)

type openAPI struct {
	Info  struct{ Version string }
	Paths map[string]map[string]struct {
		RequestBody described
		Responses   map[string]described
		Security    *[]any
	}
	Components struct{ Responses map[string]described }
	whole      map[string]any
}

// described is a request's or a reply's body.
type described struct {
	Ref     string `json:"$ref"`
	Content map[string]struct {
		Schema   spec.Schema
		Examples map[string]struct{ Value json.RawMessage }
	}
}

func readOpenAPI(t *testing.T) (api openAPI) {
	text, err := os.ReadFile(testenv.Path(t, "docs/openapi.yaml"))
	require.NoError(t, err)
	require.NoError(t, yaml.Unmarshal(text, &api.whole))
	text, err = json.Marshal(api.whole)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &api))
	return api
}

func (api openAPI) assertFits(t *testing.T, d described, body []byte) {
	if name, refers := strings.CutPrefix(d.Ref, "#/components/responses/"); refers {
		d = api.Components.Responses[name]
	}
	content, isJSON := d.Content["application/json"]
	require.Equal(t, isJSON, json.Valid(body), "%s", body)
	if isJSON {
		var value any
		require.NoError(t, json.Unmarshal(body, &value))
		require.NoError(t, spec.ExpandSchema(&content.Schema, api.whole, nil))
		assert.NoError(t, validate.AgainstSchema(&content.Schema, value, strfmt.Default), "%s", body)
	}
}

func TestTheOpenAPIFileDescribesEveryRoute(t *testing.T) {
	api, handler := readOpenAPI(t), routes(realEngine(t), "secret")
	withKey := func(r *http.Request) { r.Header.Set("Authorization", "Bearer secret") }
	var listed []string
	for path, methods := range api.Paths {
		for method, operation := range methods {
			route := strings.ToUpper(method) + " " + path
			listed = append(listed, route)
			bodies := []string{""}
			if request := operation.RequestBody.Content["application/json"]; method == "post" {
				require.NotEmpty(t, request.Examples, route)
				bodies = nil
				for _, example := range request.Examples {
					api.assertFits(t, operation.RequestBody, example.Value)
					bodies = append(bodies, string(example.Value))
				}
			}
			for _, body := range bodies {
				reply := call(handler, route, body, withKey)
				require.Contains(t, operation.Responses, strconv.Itoa(reply.Code), "%s %s: %s", route, body, reply.Body)
				api.assertFits(t, operation.Responses[strconv.Itoa(reply.Code)], reply.Body.Bytes())
			}
			keyless := call(handler, route, bodies[0])
			require.Equal(t, operation.Security == nil, keyless.Code == http.StatusUnauthorized, route)
			api.assertFits(t, operation.Responses["default"], keyless.Body.Bytes())
		}
	}
	assert.ElementsMatch(t, serving.Routes(), listed)
	assert.Equal(t, config.Release, api.Info.Version)
}
