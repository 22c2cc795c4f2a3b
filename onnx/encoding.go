package onnx

import (
	"fmt"
	"slices"

	"match2/internal/bundle"
)

// text is something to encode, with the number of tokens at which it is cut.
type text struct {
	content string
	limit   int
}

// encoding is what a split model keeps of a text. It never changes once made.
type encoding struct {
	tokens   int // without [CLS] and [SEP]
	cut      bool
	features [][]float32 // in the manifest's order; nil when there are no tokens
}

func (e *encoding) bytes() (total int) {
	for _, values := range e.features {
		total += 4 * cap(values)
	}
	return total
}

// fill copies a text's features out of its row of the encoder's outputs, so that it does not pin the batch.
func (e *encoding) fill(features []bundle.Feature, outputs []tensor, row, rows, length int) error {
	e.features = make([][]float32, len(features))
	for i, feature := range features {
		stride, start, size := feature.Width, 0, feature.Width
		if feature.PerToken {
			stride, start, size = length*feature.Width, feature.Width, e.tokens*feature.Width
		}
		if len(outputs[i].floats) != rows*stride {
			return fmt.Errorf("the encoder's output %s does not have the manifest's width; export the bundle again", feature.Name)
		}
		e.features[i] = slices.Clone(outputs[i].floats[row*stride+start:][:size])
	}
	return nil
}

// gather pads encodings with zeros into the match graph's inputs for one role: each feature, then the mask.
func gather(features []bundle.Feature, encodings []*encoding, memory *scratch) []tensor {
	rows, length := len(encodings), 1
	for _, e := range encodings {
		length = max(length, e.tokens)
	}
	tensors := make([]tensor, 0, len(features)+1)
	for i, feature := range features {
		shape, stride := shapeOf(rows, feature.Width), feature.Width
		if feature.PerToken {
			shape, stride = shapeOf(rows, length, feature.Width), length*feature.Width
		}
		values := memory.take(rows * stride)
		for row, e := range encodings {
			target := values[row*stride:][:stride]
			if e.tokens > 0 {
				target = target[copy(target, e.features[i]):]
			}
			clear(target)
		}
		tensors = append(tensors, tensor{shape: shape, floats: values})
	}
	mask := make([]float32, rows*length)
	for row, e := range encodings {
		for token := range e.tokens {
			mask[row*length+token] = 1
		}
	}
	return append(tensors, tensor{shape: shapeOf(rows, length), floats: mask})
}

// scratch hands out memory that is not zeroed, and is reused from one batch to the next.
type scratch struct {
	values []float32
	used   int
}

func (s *scratch) take(size int) []float32 {
	if s.used+size > len(s.values) {
		s.values = make([]float32, 2*(s.used+size))
	}
	s.used += size
	return s.values[s.used-size : s.used]
}
