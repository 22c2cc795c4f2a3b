//go:build cgo

package onnx

// #include <stdlib.h>
// #ifdef __GLIBC__
// #include <malloc.h>
// static void trim(void) { malloc_trim(0); }
// #else
// static void trim(void) {}
// #endif
import "C"

import (
	"errors"
	"fmt"
	"os"
	"sync"

	ort "github.com/yalue/onnxruntime_go"

	"match2/internal/bundle"
)

var (
	runtimeMutex sync.Mutex
	runtimeIsGPU bool // That build runs on the CPU too.
)

// startRuntime loads the library. A process loads it once, and never unloads it.
func startRuntime(home bundle.Home, ownLibrary string, cuda bool) error {
	runtimeMutex.Lock()
	defer runtimeMutex.Unlock()
	library, err := bundle.LocateRuntime(home, ownLibrary, cuda || runtimeIsGPU)
	if err != nil || ort.IsInitialized() {
		return err
	}
	// Only this variable stops all of the library's reports to Microsoft; its API call does not.
	if err := os.Setenv("ORT_DISABLE_TELEMETRY", "1"); err != nil {
		return err
	}
	ort.SetSharedLibraryPath(library)
	if err := ort.InitializeEnvironment(ort.WithLogLevelError()); err != nil {
		return fmt.Errorf("cannot load %s; it must be ONNX Runtime 1.31 or later, such as `match2 fetch` installs: %w",
			library, err)
	}
	runtimeIsGPU = cuda && ownLibrary == ""
	return nil
}

// graph is a loaded ONNX graph. It is safe for concurrent use, and each run takes one thread.
type graph struct {
	session         *ort.DynamicAdvancedSession
	inputs, outputs []string
}

func newGraph(content []byte, weightsFolder string, on device, inputs, outputs []string) (*graph, error) {
	options, err := ort.NewSessionOptions()
	if err != nil {
		return nil, err
	}
	defer returnFreedMemory()
	defer destroy(options)
	err = errors.Join(
		options.SetIntraOpNumThreads(1),
		options.SetInterOpNumThreads(1),
		// It would remember a memory plan for every shape of batch that it has seen.
		options.SetMemPattern(false),
		options.AddSessionConfigEntry("session.model_external_initializers_file_folder_path", weightsFolder),
	)
	if err == nil && on.cuda {
		err = addCUDA(options, on)
	}
	if err == nil && on.profile != "" {
		err = options.EnableProfiling(on.profile)
	}
	if err != nil {
		return nil, err
	}
	if inputs == nil {
		takes, gives, err := ort.GetInputOutputInfoWithONNXData(content)
		if err != nil {
			return nil, err
		}
		inputs, outputs = namesOf(takes), namesOf(gives)
	}
	session, err := ort.NewDynamicAdvancedSessionWithONNXData(content, inputs, outputs, options)
	if err != nil {
		return nil, err
	}
	return &graph{session, inputs, outputs}, nil
}

func namesOf(described []ort.InputOutputInfo) (names []string) {
	for _, value := range described {
		names = append(names, value.Name)
	}
	return names
}

// run takes the inputs that the graph has, and passes over any others.
func (g *graph) run(given values) (values, error) {
	all := make([]ort.Value, len(g.inputs)+len(g.outputs))
	defer func() {
		for _, value := range all {
			if value != nil {
				destroy(value)
			}
		}
	}()
	for i, name := range g.inputs {
		value, err := newValue(given[name])
		if err != nil {
			return nil, fmt.Errorf("%w: input %s: %w", errShape, name, err)
		}
		all[i] = value
	}
	if err := g.session.Run(all[:len(g.inputs)], all[len(g.inputs):]); err != nil {
		return nil, err
	}
	outputs := make(values, len(g.outputs))
	for i, name := range g.outputs {
		switch output := all[len(g.inputs)+i].(type) {
		case *ort.Tensor[float32]:
			outputs[name] = tensor{shape: output.GetShape(), floats: output.GetData()}
		case *ort.Tensor[int8]:
			outputs[name] = tensor{shape: output.GetShape(), int8s: output.GetData()}
		default:
			return nil, fmt.Errorf("%w: output %s must be float32 or int8", errShape, name)
		}
	}
	return outputs, nil
}

func newValue(t tensor) (ort.Value, error) {
	switch {
	case t.int64s != nil:
		return ort.NewTensor(t.shape, t.int64s)
	case t.int8s != nil:
		return ort.NewTensor(t.shape, t.int8s)
	default:
		return ort.NewTensor(t.shape, t.floats)
	}
}

func (g *graph) close() {
	destroy(g.session)
	returnFreedMemory()
}

// returnFreedMemory follows loading or closing a graph. glibc would keep what they free, once for each thread.
func returnFreedMemory() { C.trim() }

// destroy frees C memory, which fails only when done twice.
func destroy(object interface{ Destroy() error }) { _ = object.Destroy() }
