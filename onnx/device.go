package onnx

import (
	"fmt"
	"strconv"
	"strings"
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
	// A batch's tokens are enough for efficient matrix products, and few enough that other requests soon get a turn.
	cpuBatchTokens, gpuBatchTokens = 128, 8192
)

// parseDevice returns the device to try, and whether to fall back to the CPU.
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

// windowSize bounds the candidates whose encodings a request holds at a time. A GPU needs more to fill its batches.
func (d device) windowSize() int {
	if d.cuda {
		return 256
	}
	return 64
}
