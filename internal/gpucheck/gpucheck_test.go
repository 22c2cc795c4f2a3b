package gpucheck

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/onnx"
	"match2/tools/testenv"
)

func TestTheWholeCheckWithTheCPUInTheGPUsPlace(t *testing.T) {
	testenv.Slow(t)
	settings, err := onnx.ConfigFromEnv()
	require.NoError(t, err)
	settings.Device = cpu
	var report strings.Builder
	err = Run(t.Context(), Options{Engine: settings, Models: []string{"match2", "absent"}, Sizes: []int{2},
		OnStep: func(string) {}}, &report)
	assert.EqualError(t, err, "the check failed in 3 rows", "one model's failure costs only its own rows")
	for _, row := range []string{
		`match2 +fp16 .* ok`, `match2 +fp32 +0 .* ok`, `Sentence vectors +fp32 +0 .* ok`,
		`absent +fp16 .* FAILED: unknown model`,
		`fp16 +3 +\d+ +- +ok`, `match2 +2( +\d+\.\d){5} +ok`,
	} {
		assert.Regexp(t, `\n  `+row, report.String())
	}
}

func TestWorkOffTheGPUFails(t *testing.T) {
	profile := func(nodes ...string) string {
		events := []string{`{"cat": "Session", "args": {}}`}
		for _, node := range nodes {
			operator, provider, _ := strings.Cut(node, " on ")
			events = append(events, fmt.Sprintf(`{"args": {"op_name": %q, "provider": %q}}`, operator, provider))
		}
		return "[" + strings.Join(events, ",") + "]"
	}
	for content, fault := range map[string]string{
		profile("MatMul on GPU", "Shape on CPU"):              "",
		profile("MatMul on GPU", "MultiHeadAttention on CPU"): "MultiHeadAttention ran elsewhere",
		profile("Cast on GPU"):                                "no work on the device",
		"[":                                                   "cannot be read",
	} {
		_, err := countRuns(fstest.MapFS{"a": {Data: []byte(content)}}, []string{"a"}, "GPU")
		if fault == "" {
			assert.NoError(t, err)
		} else {
			assert.ErrorContains(t, err, fault)
		}
	}
}

func TestAWrongOrMissingValueFails(t *testing.T) {
	exact := output{values: []float64{1, 2}}
	difference, fault := differenceOf(exact, output{values: []float64{1, 2.0625}}, logitTolerance)
	assert.NoError(t, fault)
	assert.InDelta(t, 0.0625, difference, 0)
	for _, got := range []output{{values: []float64{0.8, 2}}, {values: []float64{math.NaN(), 2}},
		{err: errors.New("no memory")}} {
		_, fault := differenceOf(exact, got, logitTolerance)
		assert.Error(t, fault, got)
	}
}
