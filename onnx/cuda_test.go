package onnx_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/internal/bundle"
	"match2/onnx"
	"match2/reranker"
	"match2/tools/testenv"
)

// heavyOperator matches the nodes that do an encoder's work. ONNX Runtime keeps sums of shapes on the CPU by design.
var heavyOperator = regexp.MustCompile(`Attention|MatMul|Gemm|Norm|Gelu`)

// gpu returns the device to check. It skips if there is none, unless MATCH2_DEVICE insists.
func gpu(t testing.TB) string {
	if named := os.Getenv("MATCH2_DEVICE"); strings.HasPrefix(named, "cuda") {
		return named
	}
	if _, err := os.Stat("/dev/nvidiactl"); err != nil {
		t.Skip("needs an NVIDIA GPU; see docs/cuda.md")
	}
	config := fetched(t)
	if _, err := bundle.LocateRuntime(bundle.Home(config.Home), config.Library, true); err != nil {
		t.Skip(err)
	}
	return "cuda"
}

func TestCUDA(t *testing.T) {
	if device := gpu(t); inOwnProcess(t) {
		checkDevice(t, device, "fp16", "CUDAExecutionProvider", candidates(t, 100))
		checkDevice(t, device, "fp32", "CUDAExecutionProvider", candidates(t, 100))
	}
}

// This keeps the check itself working where no GPU runs it.
func TestTheCheckOfCUDAOnTheCPU(t *testing.T) {
	testenv.Slow(t)
	checkDevice(t, "cpu", "fp16", "CPUExecutionProvider", candidates(t, 4))
}

func checkDevice(t *testing.T, device, precision, provider string, list []reranker.Candidate) {
	terminated := make(chan os.Signal, 1)
	signal.Notify(terminated, syscall.SIGTERM)
	defer signal.Stop(terminated)

	// The device comes first, because a process keeps the first library that it loads.
	config, profiles := inPrecision(t, precision), t.TempDir()
	config.Device = device
	checked, err := onnx.OpenProfiled(config, filepath.Join(profiles, "encoder"))
	require.NoError(t, err)
	defer checked.Close()
	exact := open(t, inPrecision(t, "fp32"))
	for _, model := range models {
		request := reranker.Request{Model: model, Query: query, Candidates: list}
		expected, _ := score(t, exact, request)
		scores, _ := score(t, checked, request)
		assertLogitsWithin(t, halfTolerance, expected, scores, fmt.Sprintf("%s on %s in %s", model, device, precision))
	}

	require.NoError(t, syscall.Kill(os.Getpid(), syscall.SIGTERM))
	<-terminated // Go still handles it, so a server would drain.

	require.NoError(t, checked.Close())
	files, _ := filepath.Glob(filepath.Join(profiles, "*"))
	require.Len(t, files, 3, "match2's two encoders, and the cross-encoder")
	for _, file := range files {
		assertRanOn(t, provider, file)
	}
}

func assertRanOn(t *testing.T, provider, profile string) {
	content, err := os.ReadFile(profile)
	require.NoError(t, err)
	var events []struct {
		Args struct {
			Operator string `json:"op_name"`
			Provider string
		}
	}
	require.NoError(t, json.Unmarshal(content, &events))
	operators := map[string]map[string]int{}
	for _, event := range events {
		if node := event.Args; node.Provider != "" {
			if operators[node.Provider] == nil {
				operators[node.Provider] = map[string]int{}
			}
			operators[node.Provider][node.Operator]++
		}
	}
	t.Logf("runs of each operator: %v", operators)
	assert.Positive(t, operators[provider]["Attention"]+operators[provider]["MultiHeadAttention"])
	delete(operators, provider)
	assert.NotRegexp(t, heavyOperator, fmt.Sprint(operators), "these ran elsewhere")
}

// BenchmarkCUDA times 50 of the sample's candidates. Unlike make bench, it needs neither data nor Python.
func BenchmarkCUDA(b *testing.B) {
	request := reranker.Request{Query: query, Candidates: candidates(b, 50)}
	for _, device := range []string{gpu(b), "cpu"} {
		for _, state := range []string{"uncached", "cached"} {
			b.Run(device+"/"+state, func(b *testing.B) {
				config := fetched(b)
				if config.Device = device; state == "uncached" {
					config.CacheBytes = 0
				}
				engine := open(b, config)
				score(b, engine, request)
				for b.Loop() {
					score(b, engine, request)
				}
			})
		}
	}
}
