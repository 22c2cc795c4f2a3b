package onnx

import (
	"errors"
	"fmt"
	"math"
)

// files is a bundle, or one of its encoders.
type files interface {
	Read(name string) ([]byte, error)
}

func loadGraph(
	model string, from files, file, weightsFolder string, on device, inputs, outputs []string,
) (*graph, error) {
	content, err := from.Read(file)
	if err != nil {
		return nil, err
	}
	g, err := newGraph(content, weightsFolder, on, inputs, outputs)
	if err != nil && on.cuda {
		return nil, fmt.Errorf("%s takes an NVIDIA GPU, driver 580 or later, CUDA 13, cuDNN 9 "+
			"and the runtime of `match2 fetch --cuda`: %w", on, err)
	}
	if err != nil {
		return nil, fmt.Errorf("model %q: ONNX Runtime cannot load %s; export the bundle again: %w",
			model, file, err)
	}
	return g, nil
}

// probabilities takes the sigmoid in float64: in float32 it saturates, and the best candidates would tie.
func probabilities(logits tensor, count int) ([]float64, error) {
	if len(logits.floats) != count {
		return nil, fmt.Errorf("the model gave %d scores for %d candidates; export the bundle again",
			len(logits.floats), count)
	}
	scores := make([]float64, count)
	for i, logit := range logits.floats {
		if scores[i] = 1 / (1 + math.Exp(-float64(logit))); math.IsNaN(scores[i]) {
			return nil, errors.New("the model gave a score that is not a number; train or export it again")
		}
	}
	return scores, nil
}
