//go:build cgo

package onnx

import (
	"errors"
	"fmt"
	"os"
	"sync"

	ort "github.com/yalue/onnxruntime_go"

	"match2/internal/bundle"
)

var runtimeMutex sync.Mutex

// startRuntime loads the library. A process loads it once, and never unloads it.
func startRuntime(home bundle.Home, ownLibrary string, cuda bool) error {
	library, err := bundle.LocateRuntime(home, ownLibrary, cuda)
	if err != nil {
		return err
	}
	runtimeMutex.Lock()
	defer runtimeMutex.Unlock()
	if ort.IsInitialized() {
		return nil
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
	return nil
}

// graph is a loaded ONNX graph. It is safe for concurrent use, and each run takes one thread.
type graph struct {
	session *ort.DynamicAdvancedSession
	outputs int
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
	session, err := ort.NewDynamicAdvancedSessionWithONNXData(content, inputs, outputs, options)
	if err != nil {
		return nil, err
	}
	return &graph{session, len(outputs)}, nil
}

func (g *graph) run(inputs []tensor) ([]tensor, error) {
	values := make([]ort.Value, len(inputs)+g.outputs)
	defer func() {
		for _, value := range values {
			if value != nil {
				destroy(value)
			}
		}
	}()
	for i, input := range inputs {
		value, err := newValue(input)
		if err != nil {
			return nil, err
		}
		values[i] = value
	}
	if err := g.session.Run(values[:len(inputs)], values[len(inputs):]); err != nil {
		return nil, err
	}
	outputs := make([]tensor, g.outputs)
	for i, value := range values[len(inputs):] {
		switch output := value.(type) {
		case *ort.Tensor[float32]:
			outputs[i] = tensor{shape: output.GetShape(), floats: output.GetData()}
		case *ort.Tensor[int8]:
			outputs[i] = tensor{shape: output.GetShape(), int8s: output.GetData()}
		default:
			return nil, errors.New("the model's outputs must be float32 or int8; export the bundle again")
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

// destroy frees C memory, which fails only when done twice.
func destroy(object interface{ Destroy() error }) { _ = object.Destroy() }
