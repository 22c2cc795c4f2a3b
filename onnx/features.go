package onnx

import (
	"fmt"
	"math"
	"slices"

	"match2/internal/bundle"
	"match2/onnx/internal/words"
)

// encoderOutput is one text's row of a batch's outputs.
type encoderOutput struct {
	names   []string
	tensors []tensor
	row     int
	rows    int
	length  int // the tokens to which each row is padded
}

func (o encoderOutput) values(feature bundle.Feature) []byte {
	values, stride := o.tensors[slices.Index(o.names, feature.Name)].bytes(), feature.Bytes(o.length)
	if len(values) != o.rows*stride {
		return nil
	}
	return values[o.row*stride:][:stride]
}

// encodingFrom builds what is kept of a text, from the encoder's output and the text's words.
func (m *miss) encodingFrom(output encoderOutput) (encoding, error) {
	own, segments := m.sequence.First, words.Divide(m.words, m.Segments)
	rows := own.Length
	if m.Segments > 0 {
		rows = len(segments)
	}
	e := newEncoding(rows, m.truncated, featureBytes(m.Features, rows))
	for _, feature := range m.Features {
		var values []byte
		if feature.Source != "" {
			values = m.wordFeature(feature, segments)
		} else if values = output.values(feature); values != nil && feature.HasRows() {
			values = values[feature.Bytes(own.Start):][:feature.Bytes(own.Length)]
			if feature.PerSegment {
				values = viewAs[byte](segmentMeans(viewAs[int8](values), feature.Width, segments))
			}
		}
		if len(values) != feature.Bytes(rows) {
			return nil, fmt.Errorf("the encoder's output %s does not have the manifest's width and type; "+
				"export the bundle again", feature.Name)
		}
		e = append(e, values...)
	}
	return e, nil
}

// segmentMeans averages the tokens' rows within each segment.
func segmentMeans(rows []int8, width int, segments [][]words.Word) []int8 {
	means, sums := make([]int8, 0, len(segments)*width), make([]int, width)
	for _, segment := range segments {
		tokens := len(words.IDs(segment))
		clear(sums)
		for range tokens {
			for i, value := range rows[:width] {
				sums[i] += int(value)
			}
			rows = rows[width:]
		}
		for _, sum := range sums {
			means = append(means, int8(math.RoundToEven(float64(sum)/float64(tokens))))
		}
	}
	return means
}

// wordFeature computes a feature that does not come from the encoder's graph.
func (m *miss) wordFeature(feature bundle.Feature, segments [][]words.Word) []byte {
	var numbers []float32
	var hashes []int8
	switch feature.Source {
	case bundle.FromTokens:
		for _, segment := range segments {
			numbers = append(numbers, float32(len(words.IDs(segment))))
		}
	case bundle.FromOffsets:
		for _, offsets := range words.Sentences(m.text.content, segments) {
			numbers = append(numbers, float32(offsets[0]), float32(offsets[1]))
		}
	case bundle.FromLetters:
		for _, segment := range segments {
			hashes = append(hashes, words.HashedNgrams(segment, feature.Width, 1, 2)...)
		}
	case bundle.FromTrigrams:
		hashes = words.HashedNgrams(m.words, feature.Width, 3)
	case bundle.FromLatin:
		numbers = []float32{words.LatinShare(m.words)}
	}
	if feature.Type == bundle.Int8 {
		return viewAs[byte](hashes)
	}
	return viewAs[byte](numbers)
}
