package module

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/weaviate/weaviate/cluster/proto/api"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/wrapperspb"
)

// identifiedCluster is the Raft service of the releases that have a cluster id.
type identifiedCluster interface {
	ClusterID() string
	Execute(ctx context.Context, request *api.ApplyRequest) (uint64, error)
}

func (m *module) isLeader() bool {
	cluster, known := m.host().Cluster.(interface{ IsLeader() bool })
	return known && cluster.IsLeader()
}

// clusterID tells apart the clusters that share replicas. It is empty on a release of Weaviate that has none.
//
// Weaviate keeps the id in Raft's state, and in no backup. It makes one only if telemetry is on, so the module commits
// the same command if need be. The first id in the log counts on every node. Nothing sends it to Weaviate's makers.
func (m *module) clusterID(ctx context.Context) (string, error) {
	cluster, supported := m.host().Cluster.(identifiedCluster)
	if !supported {
		return "", nil
	}
	if cluster.ClusterID() == "" {
		// The command is built without Weaviate's names for it, so that this compiles with the earlier releases too.
		id, _ := proto.Marshal(wrapperspb.String(uuid.NewString())) // A string always encodes.
		kind := api.ApplyRequest_Type(api.ApplyRequest_Type_value["TYPE_CLUSTER_ID_SET"])
		if _, err := cluster.Execute(ctx, &api.ApplyRequest{Type: kind, SubCommand: id}); err != nil {
			return "", fmt.Errorf("cannot give the cluster an id: %w", err)
		}
	}
	// A follower applies the command a moment after the leader.
	for cluster.ClusterID() == "" {
		select {
		case <-ctx.Done():
			return "", errors.New("the cluster's id has not reached this node")
		case <-time.After(pollInterval):
		}
	}
	return cluster.ClusterID(), nil
}
