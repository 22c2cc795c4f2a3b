package sweep_test

import (
	"database/sql"
	"flag"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"match2/integration/rig"
	"match2/internal/demo/localnode"
	"match2/reranker"
	"match2/tools/testenv"
)

var (
	archiveSize = flag.Int("questions", 20_000, "questions in BenchmarkIdleSweep's collection")
	sweeps      = flag.Int("sweeps", 3, "sweeps of which BenchmarkIdleSweep takes the fastest")
)

// BenchmarkIdleSweep measures a sweep that finds nothing to do, in each deployment mode.
// The candidates are entered in the stores without their encodings, which such a sweep never reads.
func BenchmarkIdleSweep(b *testing.B) {
	node := rig.StartNode(b, rig.WeaviateBinary,
		append(slices.Clip(common), "MATCH2_STORE_SIZE=0", "MATCH2_CACHE_SIZE=0")...)
	ids := generate(b, node.As(adminKey))
	service := &localnode.Service{Binary: testenv.Built(b, rig.Match2Binary), Folder: b.TempDir()}
	require.NoError(b, localnode.FreePorts(&service.Port))
	fmt.Printf("| %d questions | Sweep, s | CPU, s | Most Go heap, MB |\n|---|---|---|---|\n", len(ids))

	measure := func(mode string, store rig.Store, writer *localnode.Process, restart func(), metrics ...string) {
		for rig.Metric(b, metrics[len(metrics)-1], "match2_store_entries_total", `event="written"`) == 0 {
			time.Sleep(100 * time.Millisecond)
		}
		writer.Kill()
		enter(b, store, ids)
		restart()
		warm := []string{"warm", "--url", node.Address, "--api-key", adminKey}
		sweeping := node.MetricsURL()
		if len(service.Flags) > 0 {
			warm, sweeping = append(warm, "--replica", service.URL()), service.URL()+"/metrics"
		}
		for rig.Metric(b, sweeping, "match2_sweep_encoded_candidates") < float64(len(ids)) {
			time.Sleep(time.Second)
		}
		var seconds, cpu []float64
		var heap float64
		sum := func(name string) (sum float64) {
			for _, url := range metrics {
				sum += rig.Metric(b, url, name)
			}
			return sum
		}
		for range *sweeps {
			before := sum("process_cpu_seconds_total")
			require.Contains(b, rig.Match2(b, warm...).OK(b).Stdout, fmt.Sprintf("%d of %[1]d", len(ids)))
			cpu = append(cpu, sum("process_cpu_seconds_total")-before)
			seconds = append(seconds, rig.Metric(b, sweeping, "match2_sweep_seconds"))
			heap = max(heap, rig.Metric(b, sweeping, "go_memstats_next_gc_bytes"))
		}
		fmt.Printf("| %s | %.2f | %.2f | %.0f |\n", mode, slices.Min(seconds), slices.Min(cpu), heap/1e6)
	}
	startNode := func() { require.NoError(b, node.Start(b.Context())) }
	startService := func() { require.NoError(b, service.Start(b.Context())) }
	restartNode := func(binary string, env ...string) {
		node.Stop()
		node.Binary, node.Env = testenv.Built(b, binary), slices.Concat(common, env)
		startNode()
	}
	serviceStore, serviceMetrics := storeIn(service.Folder, "serve"), service.URL()+"/metrics"

	restartNode(rig.WeaviateBinary)
	measure("In process", storeIn(node.Folder, "weaviate"), node.Process, startNode, node.MetricsURL())

	startService()
	defer func() { service.Kill() }()
	restartNode(rig.WeaviateBinary, "MATCH2_URL="+service.URL())
	measure("Remote", serviceStore, service.Process, startService, node.MetricsURL(), serviceMetrics)

	service.Kill()
	restartNode(rig.StockBinary, "ENABLE_MODULES=")
	fmt.Printf("| Weaviate without the module | | | %.0f |\n",
		rig.Metric(b, node.MetricsURL(), "go_memstats_next_gc_bytes")/1e6)
	service.Folder, service.Flags = b.TempDir(),
		[]string{"--url", node.Address, "--api-key", adminKey, "--collection", "Question"}
	startService()
	measure("Stock", storeIn(service.Folder, "serve"), service.Process, startService, node.MetricsURL(), serviceMetrics)
	b.ReportMetric(0, "ns/op")
}

// generate stores questions with a vector and a linked answer of 800 bytes, and returns the IDs of their candidates.
func generate(b *testing.B, client rig.Client) (ids []int64) {
	text := func(name string) JSON {
		return JSON{"name": name, "dataType": []string{"text"}, "indexSearchable": false, "indexFilterable": false}
	}
	client.Do(b, http.MethodPost, "/v1/schema", JSON{"class": "Answer", "properties": []JSON{text("body")}})
	client.Do(b, http.MethodPost, "/v1/schema", JSON{
		"class": "Question", "properties": []JSON{text("title"), rig.Property("answer", "Answer")},
		"vectorIndexConfig": JSON{"skip": true},
		"moduleConfig":      JSON{module: JSON{"questionProperties": []string{"title"}, "answer": "answer.body"}},
	})
	var answers, questions []JSON
	for i := range *archiveSize {
		name := fmt.Sprint(i)
		c := reranker.Candidate{
			Question: "Why does job " + name + " stop when I log out of the server?",
			Answer:   name + strings.Repeat(" Start it with nohup, or inside of tmux.", 20),
		}
		ids = append(ids, c.ID())
		answers = append(answers, JSON{"class": "Answer", "id": rig.ID(name), "properties": JSON{"body": c.Answer}})
		questions = append(questions, JSON{
			"class": "Question", "id": rig.ID(name), "vector": slices.Repeat([]int{1}, 384),
			"properties": JSON{"title": c.Question, "answer": rig.Links("Answer", name)},
		})
		if len(questions) == 1000 || i == *archiveSize-1 {
			for _, batch := range [][]JSON{answers, questions} {
				reply := client.Do(b, http.MethodPost, "/v1/batch/objects", JSON{"objects": batch})
				require.NotContains(b, reply, "FAILED")
			}
			answers, questions = nil, nil
		}
	}
	return ids
}

// enter gives each candidate three uses in a store that holds one collection, and whose process is not running.
func enter(b *testing.B, store rig.Store, ids []int64) {
	files, _ := filepath.Glob(filepath.Join(string(store), "*.sqlite"))
	require.Len(b, files, 1)
	db, err := sql.Open("sqlite3", files[0])
	require.NoError(b, err)
	defer db.Close()
	_, err = db.ExecContext(b.Context(), `INSERT OR IGNORE INTO uses
		SELECT owners.id, ids.value, none.value FROM owners, json_each(?) AS ids, json_each('[-1, -2, -3]') AS none`,
		strings.ReplaceAll(fmt.Sprint(ids), " ", ","))
	require.NoError(b, err)
}
