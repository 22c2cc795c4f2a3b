package onnx_test

import (
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/onnx"
	"match2/reranker"
)

// inOwnProcess reruns the test in a child, and says whether this is that child. A process loads one library, once.
func inOwnProcess(t *testing.T, env ...string) bool {
	if os.Getenv("MATCH2_TEST_CHILD") != "" {
		return true
	}
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(append(os.Environ(), "MATCH2_TEST_CHILD=1"), env...)
	printed, err := child.CombinedOutput()
	assert.NoError(t, err, string(printed))
	return false
}

func TestTheRuntimeIsToldNotToReportHome(t *testing.T) {
	if inOwnProcess(t, "ORT_DISABLE_TELEMETRY=") {
		open(t, fetched(t))
		assert.Equal(t, "1", os.Getenv("ORT_DISABLE_TELEMETRY"))
	}
}

func TestWithoutTheGPURuntime(t *testing.T) {
	config := ownHome(t)
	config.Device = "auto"
	assert.Regexp(t, "^cpu, because CUDA cannot be used: .+", open(t, config).Device())
	for device, message := range map[string]string{"cuda": "(?i)cuda", "cuda:1": "(?i)cuda", "gpu": "must be auto, cpu", "cuda:-1": "must be auto, cpu"} {
		config.Device = device
		_, err := onnx.Open(config)
		assert.Regexp(t, message, err)
	}
}

func TestCUDAGivesTheCPUsScores(t *testing.T) {
	if _, err := os.Stat("/dev/nvidiactl"); err != nil {
		t.Skip("needs an NVIDIA GPU, and make fetch-cuda")
	}
	if !inOwnProcess(t) {
		return
	}
	config := fetched(t)
	config.Device = "cuda"
	gpu, cpu := open(t, config), open(t, fetched(t))
	require.Equal(t, "cuda:0", gpu.Device())
	for _, model := range models {
		request := reranker.Request{Model: model, Query: query, Candidates: candidates(t, 100)}
		expected, _ := score(t, cpu, request)
		scores, _ := score(t, gpu, request)
		assert.InDeltaSlice(t, expected, scores, 1e-4, model)
	}
}
