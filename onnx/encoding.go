package onnx

import (
	"encoding/binary"
	"slices"

	"match2/internal/bundle"
)

// encoding is what a model keeps of a text: a header, then its values. It never changes once made.
// A split model's values are its features, in the manifest's order; a text without tokens has none.
type encoding []byte

const headerBytes = 4 // 16 bits of rows, then 16 of whether the text was truncated

func newEncoding(rows int, truncated bool, valueBytes int) encoding {
	// Unlike make, Grow leaves the allocator's rounding in the capacity, by which the cache weighs it.
	e := slices.Grow(encoding(nil), headerBytes+valueBytes)[:headerBytes]
	binary.LittleEndian.PutUint16(e, uint16(rows))
	if truncated {
		e[2] = 1
	}
	return e
}

// rows counts the text's segments, or else its own tokens, without the special ones or any context.
func (e encoding) rows() int       { return int(binary.LittleEndian.Uint16(e)) }
func (e encoding) truncated() bool { return e[2] != 0 }
func (e encoding) values() []byte  { return e[headerBytes:] }

func (e encoding) feature(features []bundle.Feature, i int) []byte {
	if e.rows() == 0 {
		return nil
	}
	return e.values()[featureBytes(features[:i], e.rows()):][:features[i].Bytes(e.rows())]
}

func featureBytes(features []bundle.Feature, rows int) (total int) {
	for _, feature := range features {
		total += feature.Bytes(rows)
	}
	return total
}

func hasMask(features []bundle.Feature) bool {
	return slices.ContainsFunc(features, func(f bundle.Feature) bool { return f.PerToken })
}

// gather pads encodings with zeros into the match graph's inputs for one role: each feature,
// then the mask if any is per token.
func gather(features []bundle.Feature, encodings []encoding, memory *scratch) []tensor {
	rows, length := len(encodings), 1
	for _, e := range encodings {
		length = max(length, e.rows())
	}
	tensors := make([]tensor, len(features), len(features)+1)
	for i, feature := range features {
		stride := feature.Bytes(length)
		values := memory.take(rows * stride)
		for row, e := range encodings {
			target := values[row*stride:][:stride]
			clear(target[copy(target, e.feature(features, i)):])
		}
		if tensors[i].shape = shapeOf(rows, feature.Width); feature.HasRows() {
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
		for token := range e.rows() {
			mask[row*length+token] = 1
		}
	}
	return append(tensors, tensor{shape: shapeOf(rows, length), floats: mask})
}
