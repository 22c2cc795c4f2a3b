package operate_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"match2/integration/rig"
	"match2/internal/weaviate/doctor"
	"match2/tools/testenv"
)

const backups = "/v1/backups/filesystem"

// finish starts a backup or a restore, and returns its last status.
func (c cluster) finish(t *testing.T, start, status string, request rig.JSON) string {
	t.Helper()
	code, reply := c.Try(t, http.MethodPost, start, request)
	for code == http.StatusOK && !slices.Contains([]any{"SUCCESS", "FAILED"}, rig.Decode[rig.JSON](t, reply)["status"]) {
		time.Sleep(100 * time.Millisecond)
		code, reply = c.Try(t, http.MethodGet, status, nil)
	}
	return reply
}

func (c cluster) backUp(t *testing.T, id string) {
	t.Helper()
	require.Contains(t, c.finish(t, backups, backups+"/"+id, rig.JSON{"id": id}), "SUCCESS")
}

// restore drops the archives' questions and takes them from a backup.
func (c cluster) restore(t *testing.T, id string, archives ...archive) string {
	t.Helper()
	var names []string
	for _, a := range archives {
		names = append(names, a.name)
		c.Do(t, http.MethodDelete, "/v1/schema/"+a.name, nil)
	}
	path := backups + "/" + id + "/restore"
	return c.finish(t, path, path, rig.JSON{"include": names})
}

// TestFromStockToOursAndBack follows docs/existing-cluster.md on one data folder.
func TestFromStockToOursAndBack(t *testing.T) {
	const serviceKey = "service-key"
	const stockModules = "ENABLE_MODULES=reranker-transformers,text2vec-transformers,backup-filesystem"
	service := rig.StartService(t, "MATCH2_API_KEY="+serviceKey)
	withPassword := strings.Replace(service.URL(), "//", "//weaviate:"+serviceKey+"@", 1)
	common := append([]string{
		"RERANKER_INFERENCE_API=" + withPassword, "TRANSFORMERS_INFERENCE_API=" + withPassword,
		"BACKUP_FILESYSTEM_PATH=" + t.TempDir(), "REVECTORIZE_CHECK_DISABLED=true",
	}, keyed...)
	node := rig.StartNode(t, rig.StockBinary, append(common, stockModules)...)
	c := cluster{node.As(apiKey), apiKey}
	restart := func(binary string, env ...string) {
		node.Stop()
		node.Binary, node.Env = testenv.Built(t, binary), slices.Concat(common, env)
		require.NoError(t, node.Start(t.Context()))
	}

	computed, named := vectorLayouts[1], vectorLayouts[2]
	pinned := newArchive(t, c, "Pinned", named.definition, "acme").in("acme").fill(t, named.own)
	plain := newArchive(t, c, "Plain", computed.definition).fill(t, computed.own)
	marked := newArchive(t, c, "Marked", named.definition).fill(t, named.own)
	replaced := newArchive(t, c, "Replaced", named.definition).fill(t, named.own)
	archives := []archive{pinned, plain, marked, replaced}
	contents := func(archives ...archive) (all []any) {
		for _, a := range archives {
			all = append(all, a.objectsWithout(t, ""), a.answers().objects(t), a.keywordScores(t))
		}
		return all
	}
	whole := contents(archives...)
	service.Stop()
	service.Flags = plain.followFlags(textFlags...)
	require.NoError(t, service.Start(t.Context()))
	t.Setenv("MATCH2_API_KEY", serviceKey)
	plain.awaitSweep(t, service)
	want := plain.rerank(t, "title")
	c.doctor(t, "").has(t, doctor.Warning, "rerankers",
		"enabled beside reranker-transformers: Marked, MarkedAnswer, Pinned, PinnedAnswer, Plain")
	pinned.run(t, "enable", "--reranker", "reranker-transformers").OK(t)
	pinnedDefinition := pinned.definition(t)
	c.backUp(t, "stock")
	c.doctor(t, "", "--leaving").has(t, doctor.Problem, "snapshots", "may lose some, on node1")

	restart(rig.WeaviateBinary, stockModules+","+module, "MATCH2_URL="+service.URL(), "MATCH2_API_KEY="+serviceKey,
		"RAFT_SNAPSHOT_THRESHOLD=1", "RAFT_SNAPSHOT_INTERVAL=1")
	require.Equal(t, whole, contents(archives...))
	pinned.rerank(t, "title")
	_, err := plain.TryGet(t, plain.rerankQuery("title"), nil)
	require.ErrorContains(t, err, "rerank", "as the doctor foretold")
	require.Contains(t, c.restore(t, "stock", plain), "SUCCESS")
	for _, a := range archives {
		a.run(t, "enable", textFlags...).OK(t)
	}
	c.backUp(t, "ours")
	require.Contains(t, c.restore(t, "ours", marked), "SUCCESS")
	require.Equal(t, whole, contents(archives...))
	require.InDeltaMapValues(t, want, plain.rerank(t, "title"), sameScore)
	require.InDeltaMapValues(t, want, marked.rerank(t, "title"), sameScore)

	service.Kill()
	found := c.doctor(t, "")
	found.has(t, doctor.Problem, "modules", "reranker-match2 cannot reach its scorer")
	found.has(t, doctor.Problem, "modules", "reranker-transformers cannot reach its service")
	require.NoError(t, service.Start(t.Context()))

	c.doctor(t, plain.name, "--leaving").has(t, doctor.Problem, "leaving", "--collection Plain --undo")
	var undone []rig.JSON
	for _, a := range archives {
		a.run(t, "enable", "--undo").OK(t)
		if a.name == replaced.name {
			a.run(t, "enable", "--reranker", "reranker-transformers").OK(t)
			require.NotContains(t, a.Do(t, http.MethodGet, "/v1/schema/Replaced", nil), "match2")
		}
		undone = append(undone, a.definition(t))
	}
	require.Equal(t, pinnedDefinition, undone[0])
	c.backUp(t, "undone")
	require.Eventually(t, func() bool {
		return c.match2(t, "doctor", "", "--leaving").Code == 0
	}, 2*time.Minute, 300*time.Millisecond)
	require.Equal(t, marked.name,
		c.doctor(t, "", "--leaving").has(t, doctor.Warning, "leaving", "refuse to restore").Collection)

	restart(rig.StockBinary, stockModules)
	require.Equal(t, whole, contents(archives...))
	for i, a := range archives {
		require.Equal(t, undone[i], a.definition(t))
	}
	plain.awaitSweep(t, service)
	require.InDeltaMapValues(t, want, plain.rerank(t, "title"), sameScore)
	found = c.doctor(t, "")
	require.Equal(t, plain.name, found.has(t, doctor.Note, "leftover", "does no harm").Collection)
	require.Equal(t, marked.name, found.has(t, doctor.Warning, "leftover", "refuse to restore").Collection)
	requireFailure(t, plain.run(t, "enable", "--undo"), 1, "undo before going back")

	require.Contains(t, c.restore(t, "undone", pinned, plain, replaced), "SUCCESS")
	require.Equal(t, whole, contents(archives...))
	require.Contains(t, c.restore(t, "undone", marked), module+" doesn't exist", "as the doctor foretold")
	c.Do(t, http.MethodPost, "/v1/objects", rig.JSON{"class": plain.name, "vector": computed.own["vector"]})
	require.Len(t, plain.objects(t), len(titles)+1, "it takes writes under stock again")
}
