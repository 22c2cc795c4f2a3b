package onnx

import (
	"encoding/binary"
	"slices"
	"strings"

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

// gatherEach adds the match graph's inputs for one text.
func (v values) gatherEach(role string, readings []*reading) {
	for _, r := range readings {
		v.gather(role, r.reader, []encoding{r.encoding})
	}
}

// gatherAll adds them for the texts at the indices.
func (v values) gatherAll(role string, texts []*text, indices []int) {
	encodings := make([]encoding, len(indices))
	for i, r := range texts[0].readings {
		for row, index := range indices {
			encodings[row] = texts[index].readings[i].encoding
		}
		v.gather(role, r.reader, encodings)
	}
}

// gather pads each feature with zeros, and names it ROLE_ENCODER_FEATURE. A bundle's only encoder may have no name.
func (v values) gather(role string, r reader, encodings []encoding) {
	prefix := strings.TrimSuffix(role+"_"+r.encoder.Name, "_") + "_"
	rows, length := len(encodings), 1
	for _, e := range encodings {
		length = max(length, e.rows())
	}
	for i, feature := range r.Features {
		t, stride := tensor{shape: shapeOf(rows, feature.Width)}, feature.Bytes(length)
		if feature.HasRows() {
			t.shape = shapeOf(rows, length, feature.Width)
		}
		if feature.Type == bundle.Int8 {
			t.int8s = make([]int8, rows*stride)
		} else {
			t.floats = make([]float32, rows*stride/4)
		}
		for row, e := range encodings {
			copy(t.bytes()[row*stride:], e.feature(r.Features, i))
		}
		v[prefix+feature.Name] = t
	}
	if slices.ContainsFunc(r.Features, func(f bundle.Feature) bool { return f.PerToken }) {
		mask := make([]float32, rows*length)
		for row, e := range encodings {
			for token := range e.rows() {
				mask[row*length+token] = 1
			}
		}
		v[prefix+"mask"] = tensor{shape: shapeOf(rows, length), floats: mask}
	}
}
