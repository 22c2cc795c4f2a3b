package onnx_test

import (
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"

	"match2/onnx"
)

// inOwnProcess reruns the test in a child, and says whether this is that child. A process loads one library, once.
func inOwnProcess(t *testing.T, env ...string) bool {
	if os.Getenv("MATCH2_TEST_CHILD") != "" {
		return true
	}
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$", "-test.v")
	child.Env = append(append(os.Environ(), "MATCH2_TEST_CHILD=1"), env...)
	printed, err := child.CombinedOutput()
	t.Logf("in its own process:\n%s", printed)
	assert.NoError(t, err)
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
	for device, message := range map[string]string{"cuda": "(?i)cuda", "cuda:1": "(?i)cuda", "gpu": "must be auto, cpu",
		"cuda:-1": "must be auto, cpu"} {
		config.Device = device
		_, err := onnx.Open(config)
		assert.Regexp(t, message, err)
	}
}

func TestAPrecisionThatCannotBeServedIsRefused(t *testing.T) {
	config := ownHome(t)
	config.Device, config.Precision = "auto", "bf16"
	_, err := onnx.Open(config)
	assert.ErrorContains(t, err, "must be auto, int8, fp16 or fp32")
	config.Device, config.Precision = "cuda", "int8"
	_, err = onnx.Open(config)
	assert.ErrorContains(t, err, "int8, which runs only on the CPU")
}
