package onnx

import (
	"errors"
	"fmt"
	"math"

	"match2/reranker"
)

// files is a bundle, or one of its encoders.
type files interface {
	Read(name string) ([]byte, error)
}

// loadGraph takes all of the graph's inputs and outputs if it is given none.
func loadGraph(
	model string, from files, file, weightsFolder string, on device, inputs, outputs []string,
) (*graph, error) {
	content, err := from.Read(file)
	if err != nil {
		return nil, err
	}
	g, err := newGraph(content, weightsFolder, on, inputs, outputs)
	if err != nil {
		return nil, runError(model, on, fmt.Errorf("ONNX Runtime cannot load %s: %w", file, err))
	}
	return g, nil
}

func runError(model string, on device, err error) error {
	advice := "export the bundle again"
	if on.cuda {
		advice = "it takes an NVIDIA GPU, driver 580 or later, the runtime of `match2 fetch --cuda`, " +
			"and CUDA 13 and cuDNN 9 on LD_LIBRARY_PATH"
	}
	return fmt.Errorf("model %q does not run on %s; %s: %w", model, on, advice, err)
}

// setScore takes the outputs for one candidate.
func setScore(score *reranker.Score, outputs values) error {
	scores, err := probabilities(outputs["logit"], 1)
	if err == nil {
		score.Value = scores[0]
	}
	return err
}

// probabilities takes the sigmoid in float64: in float32 it saturates, and the best candidates would tie.
func probabilities(logits tensor, count int) ([]float64, error) {
	if len(logits.floats) != count {
		return nil, errShape
	}
	scores := make([]float64, count)
	for i, logit := range logits.floats {
		if scores[i] = 1 / (1 + math.Exp(-float64(logit))); math.IsNaN(scores[i]) {
			return nil, errors.New("the model gave a score that is not a number; train or export it again")
		}
	}
	return scores, nil
}
