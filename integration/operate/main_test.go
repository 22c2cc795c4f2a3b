// Package operate_test runs match2 doctor, enable and serve against stock Weaviate and ours.
package operate_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"match2/integration/rig"
	"match2/internal/demo/localnode"
	"match2/tools/testenv"
)

// apiKey guards stock nodes, which listen for gRPC on every interface.
const apiKey = "operate-test-key"

var keyed = []string{
	"AUTHENTICATION_ANONYMOUS_ACCESS_ENABLED=false", "AUTHENTICATION_APIKEY_ENABLED=true",
	"AUTHENTICATION_APIKEY_ALLOWED_KEYS=" + apiKey, "AUTHENTICATION_APIKEY_USERS=operator",
}

var sharedStock localnode.Weaviate

func TestMain(m *testing.M) {
	var err error
	if sharedStock.Folder, err = os.MkdirTemp("", "match2-stock-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(sharedStock.Folder)
	rig.Main(m)
	if sharedStock.Process != nil {
		sharedStock.Kill()
	}
}

// cluster is a Weaviate, as the tests and as match2 reach it.
type cluster struct {
	rig.Client
	key string
}

func ours(t *testing.T) cluster { return cluster{Client: rig.SharedNode(t).Client} }

// stock returns the package's Weaviate without a change of ours.
// A collection on it that names reranker-cohere must give a baseURL, or its queries would go to Cohere.
func stock(t *testing.T) cluster {
	t.Helper()
	if sharedStock.Process == nil {
		service := rig.SharedService(t).URL()
		sharedStock.Binary = testenv.Built(t, rig.StockBinary)
		sharedStock.Env = append([]string{
			"ENABLE_MODULES=reranker-transformers,reranker-cohere,text2vec-transformers",
			"RERANKER_INFERENCE_API=" + service, "TRANSFORMERS_INFERENCE_API=" + service, "COHERE_APIKEY=unused",
		}, keyed...)
		require.NoError(t, sharedStock.Start(context.Background()))
	}
	return cluster{rig.NodeOf(&sharedStock).As(apiKey), apiKey}
}

// match2 runs a subcommand on one collection, or on none if that is empty.
func (c cluster) match2(t *testing.T, command, collection string, flags ...string) rig.Outcome {
	t.Helper()
	args := []string{command, "--url", c.Address, "--api-key", c.key}
	if collection != "" {
		args = append(args, "--collection", collection)
	}
	return rig.Match2(t, append(args, flags...)...)
}

// through returns the cluster behind a proxy. intercept answers a request itself, or returns false to pass it on.
func (c cluster) through(t *testing.T, intercept func(http.ResponseWriter, *http.Request) bool) cluster {
	t.Helper()
	target, err := url.Parse(c.Address)
	require.NoError(t, err)
	forward := httputil.NewSingleHostReverseProxy(target)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !intercept(w, r) {
			forward.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(proxy.Close)
	c.Address = proxy.URL
	return c
}

func requireFailure(t *testing.T, outcome rig.Outcome, code int, cause string) {
	t.Helper()
	require.Contains(t, outcome.Stderr, cause)
	require.Equal(t, code, outcome.Code, outcome.Stderr)
}
