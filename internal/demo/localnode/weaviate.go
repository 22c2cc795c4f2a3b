package localnode

import (
	"cmp"
	"context"
	"path/filepath"
	"strconv"
)

// Weaviate is one node. Fill in the exported fields, then call Start. Ports left at 0 take free ones.
type Weaviate struct {
	Binary string
	Folder string   // for its data, its log and its store
	Name   string   // node1 if empty
	Env    []string // overrides the settings of a single local node
	Ports  Ports
	// OwnWriteTimeout keeps Weaviate's default, which a large import on a slow machine would exceed.
	OwnWriteTimeout bool

	*Process
}

// Ports are those that a node listens on.
type Ports struct{ HTTP, GRPC, Metrics, Gossip, Data, Raft, RaftRPC int }

// Reserve picks the node's ports, for a cluster whose nodes must know each other's before they start.
func (w *Weaviate) Reserve() error {
	p := &w.Ports
	return FreePorts(&p.HTTP, &p.GRPC, &p.Metrics, &p.Gossip, &p.Data, &p.Raft, &p.RaftRPC)
}

// Start returns once the node is ready. A stopped node can be started again, on the same data and ports.
func (w *Weaviate) Start(ctx context.Context) (err error) {
	if err := w.Reserve(); err != nil {
		return err
	}
	name, port := cmp.Or(w.Name, "node1"), strconv.Itoa
	env := append([]string{
		"PERSISTENCE_DATA_PATH=" + filepath.Join(w.Folder, name),
		"AUTHENTICATION_ANONYMOUS_ACCESS_ENABLED=true",
		"API_BASED_MODULES_DISABLED=true",
		"DEFAULT_VECTORIZER_MODULE=none",
		"GO_PROFILING_DISABLE=true",
		// A nearly full disk would make the node read-only, though it needs a few megabytes.
		"DISK_USE_READONLY_PERCENTAGE=0",
		"CLUSTER_HOSTNAME=" + name,
		"CLUSTER_ADVERTISE_ADDR=127.0.0.1",
		"CLUSTER_BIND_ADDR=127.0.0.1",
		"GRPC_PORT=" + port(w.Ports.GRPC),
		"PROMETHEUS_MONITORING_PORT=" + port(w.Ports.Metrics),
		"CLUSTER_GOSSIP_BIND_PORT=" + port(w.Ports.Gossip),
		"CLUSTER_DATA_BIND_PORT=" + port(w.Ports.Data),
		"RAFT_PORT=" + port(w.Ports.Raft),
		"RAFT_INTERNAL_RPC_PORT=" + port(w.Ports.RaftRPC),
		// The default is meant for networks, and has a lone node wait five times as long to elect itself.
		"RAFT_TIMEOUTS_MULTIPLIER=1",
	}, w.Env...)
	args := []string{"--host", "127.0.0.1", "--port", port(w.Ports.HTTP), "--scheme", "http"}
	if !w.OwnWriteTimeout {
		args = append(args, "--write-timeout", "10m")
	}
	logFile := filepath.Join(w.Folder, name+".log")
	w.Process, err = launch(ctx, w.Binary, args, env, logFile, w.URL()+"/v1/.well-known/ready")
	return err
}

// URL returns the address of the node's REST and GraphQL API.
func (w *Weaviate) URL() string { return "http://" + loopback(w.Ports.HTTP) }

// GRPCAddress returns the host and port of its gRPC API.
func (w *Weaviate) GRPCAddress() string { return loopback(w.Ports.GRPC) }

// MetricsURL answers if PROMETHEUS_MONITORING_ENABLED is set.
func (w *Weaviate) MetricsURL() string { return "http://" + loopback(w.Ports.Metrics) + "/metrics" }
