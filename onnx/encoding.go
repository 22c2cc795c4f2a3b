package onnx

import (
	"encoding/binary"
	"fmt"
	"slices"

	"match2/internal/bundle"
	"match2/onnx/internal/tokenizer"
)

// encoding is what a model keeps of a text: a header, then its values. It never changes once made.
// A split model's values are its features, in the manifest's order; a text without tokens has none.
type encoding []byte

const headerBytes = 4 // 16 bits of tokens, then 16 of whether the text was truncated

func newEncoding(tokens int, truncated bool, valueBytes int) encoding {
	// Unlike make, Grow leaves the allocator's rounding in the capacity, by which the cache weighs it.
	e := slices.Grow(encoding(nil), headerBytes+valueBytes)[:headerBytes]
	binary.LittleEndian.PutUint16(e, uint16(tokens))
	if truncated {
		e[2] = 1
	}
	return e
}

// tokens counts the text's own, without the special ones or any context.
func (e encoding) tokens() int     { return int(binary.LittleEndian.Uint16(e)) }
func (e encoding) truncated() bool { return e[2] != 0 }
func (e encoding) values() []byte  { return e[headerBytes:] }

func (e encoding) feature(features []bundle.Feature, i int) []byte {
	if e.tokens() == 0 {
		return nil
	}
	return e.values()[featureBytes(features[:i], e.tokens()):][:features[i].Bytes(e.tokens())]
}

func featureBytes(features []bundle.Feature, tokens int) (total int) {
	for _, feature := range features {
		total += feature.Bytes(tokens)
	}
	return total
}

// appendRow copies a text's features out of its row of the encoder's outputs, which are padded to length tokens.
func (e encoding) appendRow(
	features []bundle.Feature, outputs []tensor, own tokenizer.Span, row, rows, length int,
) (encoding, error) {
	for i, feature := range features {
		values, stride := outputs[i].bytes(), feature.Bytes(length)
		if len(values) != rows*stride {
			return nil, fmt.Errorf("the encoder's output %s does not have the manifest's width and type; "+
				"export the bundle again", feature.Name)
		}
		values = values[row*stride:]
		if feature.PerToken {
			values = values[feature.Bytes(own.Start):]
		}
		e = append(e, values[:feature.Bytes(e.tokens())]...)
	}
	return e, nil
}

func hasMask(features []bundle.Feature) bool {
	return slices.ContainsFunc(features, func(f bundle.Feature) bool { return f.PerToken })
}

// gather pads encodings with zeros into the match graph's inputs for one role: each feature,
// then the mask if any is per token.
func gather(features []bundle.Feature, encodings []encoding, memory *scratch) []tensor {
	rows, length := len(encodings), 1
	for _, e := range encodings {
		length = max(length, e.tokens())
	}
	tensors := make([]tensor, len(features), len(features)+1)
	for i, feature := range features {
		stride := feature.Bytes(length)
		values := memory.take(rows * stride)
		for row, e := range encodings {
			target := values[row*stride:][:stride]
			clear(target[copy(target, e.feature(features, i)):])
		}
		if tensors[i].shape = shapeOf(rows, feature.Width); feature.PerToken {
			tensors[i].shape = shapeOf(rows, length, feature.Width)
		}
		if feature.Type == bundle.Int8 {
			tensors[i].int8s = viewAs[int8](values)
		} else {
			tensors[i].floats = viewAs[float32](values)
		}
	}
	if !hasMask(features) {
		return tensors
	}
	mask := make([]float32, rows*length)
	for row, e := range encodings {
		for token := range e.tokens() {
			mask[row*length+token] = 1
		}
	}
	return append(tensors, tensor{shape: shapeOf(rows, length), floats: mask})
}
