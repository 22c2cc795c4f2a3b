package doctor

import (
	"context"

	"match2/internal/weaviate/collection"
	"match2/schema"
)

// checkLeaving says whether stock Weaviate may be started on the cluster's data.
func (e *examination) checkLeaving(ctx context.Context, names []string) {
	e.checkSnapshots(ctx)
	for _, name := range names {
		switch e.class = e.collections[name]; {
		case len(collection.SettingsIn(e.class, schema.ModuleName)) > 0:
			e.add(Problem, "leaving", "still has settings for "+schema.ModuleName, e.command("enable"), "--undo")
		case schema.Named(e.class) && len(e.class.VectorConfig) > 0:
			e.add(Warning, "leaving", "still names "+schema.ModuleName+"; "+backupsRefused,
				e.command("enable"), "--reranker MODULE")
		}
	}
}

// checkSnapshots matters because a node replays the schema changes since its last snapshot whenever it starts.
// Stock Weaviate does not know the module for a reranker, so it rejects or alters each update that changed its
// settings.
func (e *examination) checkSnapshots(ctx context.Context) {
	nodes, err := e.client.Statistics(ctx)
	if err != nil {
		e.add(Problem, "snapshots", "Raft's snapshots were not checked: "+err.Error())
		return
	}
	var behind []string
	for _, node := range nodes {
		if node.Raft == nil || node.Raft.LastSnapshotIndex != node.Raft.LastLogIndex {
			behind = append(behind, node.Name)
		}
	}
	if len(behind) > 0 {
		e.add(Problem, "snapshots", "stock Weaviate would replay schema changes, and may lose some, on "+listOf(behind),
			"restart bin/weaviate with RAFT_SNAPSHOT_THRESHOLD=1 and RAFT_SNAPSHOT_INTERVAL=1, then make the undo "+
				"or any other change to a collection, and look again in a few seconds")
		return
	}
	e.add(OK, "snapshots", "every schema change is in each node's Raft snapshot")
}
