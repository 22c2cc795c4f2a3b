//go:build cgo

package onnx

// #include <signal.h>
import "C"

import (
	"strconv"

	ort "github.com/yalue/onnxruntime_go"
)

// mathAttention is AttentionBackend::MATH in ONNX Runtime's attention_common.h. Unless a kernel is named, an H100 takes
// cuDNN's, which builds a plan for each new shape and thread, and nearly every batch of ours has a new shape.
const mathAttention = "16"

func addCUDA(options *ort.SessionOptions, on device) error {
	cuda, err := ort.NewCUDAProviderOptions()
	if err != nil {
		return err
	}
	defer destroy(cuda)
	err = cuda.Update(map[string]string{
		"device_id":             strconv.Itoa(on.index),
		"gpu_mem_limit":         strconv.FormatUint(on.memory, 10),
		"arena_extend_strategy": "kSameAsRequested", // doubling would reach the limit with half of it unused
		"use_tf32":              "0",                // it rounds products to 10 bits, and float32 would not be float32
		"sdpa_kernel":           mathAttention,
	})
	if err != nil {
		return err
	}
	return options.AppendExecutionProviderCUDA(cuda)
}

// holdSignalHandlers lets the caller put Go's handlers back.
// Starting CUDA can replace them, and SIGTERM would then not drain.
func holdSignalHandlers() (restore func()) {
	held := map[C.int]*C.struct_sigaction{}
	for signal := C.int(1); signal < 32; signal++ {
		if action := new(C.struct_sigaction); C.sigaction(signal, nil, action) == 0 {
			held[signal] = action
		}
	}
	return func() {
		for signal, action := range held {
			C.sigaction(signal, action, nil) // fails only for SIGKILL and SIGSTOP, which nothing can change
		}
	}
}
