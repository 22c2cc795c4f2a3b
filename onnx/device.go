package onnx

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"match2/internal/bundle"
)

// device is where a graph runs. The zero value is the CPU.
type device struct {
	cuda    bool
	index   int
	memory  uint64 // the most that one graph may take of a GPU's
	profile string // where ONNX Runtime writes which node ran where, for the GPU check
}

const (
	defaultGPUBytes = 2 << 30
	// gpuRuns is how many batches a graph has on the GPU at once: one running and one being copied.
	gpuRuns = 2
)

// parseDevice returns the device to try, and whether the CPU may stand in for it.
func parseDevice(name string) (d device, auto bool, err error) {
	switch name {
	case "cpu":
		return device{}, false, nil
	case "", "auto", "cuda":
		return device{cuda: true}, name != "cuda", nil
	}
	number, isCUDA := strings.CutPrefix(name, "cuda:")
	index, err := strconv.ParseUint(number, 10, 16)
	if !isCUDA || err != nil {
		return device{}, false, fmt.Errorf("MATCH2_DEVICE is %q: it must be auto, cpu, cuda or cuda:N", name)
	}
	return device{cuda: true, index: int(index)}, false, nil
}

func (d device) String() string {
	if d.cuda {
		return fmt.Sprint("cuda:", d.index)
	}
	return "cpu"
}

// precision returns the one to serve in. Empty leaves it to each bundle.
func (d device) precision(name string) (string, error) {
	switch {
	case name == bundle.Int8 && d.cuda:
		return "", errors.New("MATCH2_PRECISION is int8, which runs only on the CPU")
	case name == bundle.Int8 || name == bundle.Float16 || name == bundle.Float32:
		return name, nil
	case name != "" && name != "auto":
		return "", fmt.Errorf("MATCH2_PRECISION is %q: it must be auto, int8, fp16 or fp32", name)
	case d.cuda:
		return bundle.Float16, nil
	default:
		return "", nil
	}
}

// batchTokens is enough for efficient matrix products, and little enough that other requests soon get a turn.
func (d device) batchTokens() int {
	if d.cuda {
		return 8192
	}
	return 512
}
