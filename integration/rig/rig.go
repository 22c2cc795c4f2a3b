// Package rig starts real Weaviate and match2 processes on loopback for the integration tests, and talks to them.
package rig

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"match2/internal/demo/localnode"
	"match2/tools/testenv"
)

// The programs that make builds.
const (
	Match2Binary = "bin/match2"
	RemoteBinary = "bin/weaviate-remote" // ours, without cgo
	StockBinary  = ".build/weaviate-stock"
)

// WeaviateBinary is our build. make test-releases names others.
var WeaviateBinary = cmp.Or(os.Getenv("MATCH2_TEST_WEAVIATE"), "bin/weaviate")

// Node is a running Weaviate with a client for it.
type Node struct {
	*localnode.Weaviate
	Client
}

var shared struct {
	sync.Mutex
	folder  string
	service *localnode.Service
	node    *Node
}

// Main runs a package's tests, and then stops the processes that they shared. Call it from TestMain.
func Main(m *testing.M) {
	folder, err := os.MkdirTemp("", "match2-test-")
	// The variable is for servers that a test starts by itself.
	if err := cmp.Or(err, os.Setenv("MATCH2_STORE", filepath.Join(folder, "store"))); err != nil {
		panic(err)
	}
	defer os.RemoveAll(folder)
	shared.folder = folder
	m.Run()
	if shared.node != nil {
		shared.node.Kill()
	}
	if shared.service != nil {
		shared.service.Kill()
	}
}

// SharedService returns the package's one match2 serve.
func SharedService(t testing.TB) *localnode.Service {
	t.Helper()
	shared.Lock()
	defer shared.Unlock()
	if shared.service == nil {
		require.NotEmpty(t, shared.folder, "call rig.Main from TestMain")
		service := &localnode.Service{Binary: testenv.Built(t, Match2Binary), Folder: shared.folder}
		require.NoError(t, service.Start(context.Background()))
		shared.service = service
	}
	return shared.service
}

// Modules returns the variables that enable reranker-match2, and text2vec-transformers on the shared service.
func Modules(t testing.TB) []string {
	t.Helper()
	return []string{
		"ENABLE_MODULES=reranker-match2,text2vec-transformers",
		"TRANSFORMERS_INFERENCE_API=" + SharedService(t).URL(),
	}
}

// SharedNode returns the package's one Weaviate, with Modules and metrics. Give each test collections of its own.
func SharedNode(t testing.TB) *Node {
	t.Helper()
	env := append(Modules(t), "PROMETHEUS_MONITORING_ENABLED=true")
	shared.Lock()
	defer shared.Unlock()
	if shared.node == nil {
		weaviate := &localnode.Weaviate{Binary: testenv.Built(t, WeaviateBinary), Folder: shared.folder, Env: env}
		require.NoError(t, weaviate.Start(context.Background()))
		shared.node = NodeOf(weaviate)
	}
	return shared.node
}

// StartService starts a match2 serve that ends with the test.
func StartService(t testing.TB, env ...string) *localnode.Service {
	t.Helper()
	service := &localnode.Service{Binary: testenv.Built(t, Match2Binary), Folder: t.TempDir(), Env: env}
	require.NoError(t, service.Start(t.Context()))
	t.Cleanup(func() { service.Kill() })
	return service
}

// StartNode starts one of the Weaviate programs on empty data. It ends with the test.
func StartNode(t testing.TB, binary string, env ...string) *Node {
	t.Helper()
	weaviate := &localnode.Weaviate{Binary: testenv.Built(t, binary), Folder: t.TempDir(), Env: env}
	require.NoError(t, weaviate.Start(t.Context()))
	t.Cleanup(func() { weaviate.Kill() })
	return NodeOf(weaviate)
}

// NodeOf gives a started Weaviate its client.
func NodeOf(weaviate *localnode.Weaviate) *Node {
	return &Node{weaviate, Client{Address: weaviate.URL(), GRPC: weaviate.GRPCAddress()}}
}
