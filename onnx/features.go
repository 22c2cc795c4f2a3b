package onnx

import (
	"fmt"
	"math"

	"match2/internal/bundle"
	"match2/onnx/internal/words"
)

// encodingFrom builds what is kept of a text, from the encoder's output and the text's words.
func (r *reading) encodingFrom(outputs values) (encoding, error) {
	own, segments := r.sequence.First, words.Divide(r.words, r.Segments)
	rows := own.Length
	if r.Segments > 0 {
		rows = len(segments)
	}
	e := newEncoding(rows, r.cut, featureBytes(r.Features, rows))
	for _, feature := range r.Features {
		output := outputs[feature.Name]
		values := output.bytes()
		if feature.Source != "" {
			values = r.wordFeature(feature, segments)
		} else if feature.HasRows() && len(output.shape) == 3 && len(values) == feature.Bytes(int(output.shape[1])) {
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
func (r *reading) wordFeature(feature bundle.Feature, segments [][]words.Word) []byte {
	var numbers []float32
	var hashes []int8
	switch feature.Source {
	case bundle.FromTokens:
		for _, segment := range segments {
			numbers = append(numbers, float32(len(words.IDs(segment))))
		}
	case bundle.FromOffsets:
		for _, offsets := range r.text.Sentences(segments) {
			numbers = append(numbers, float32(offsets[0]), float32(offsets[1]))
		}
	case bundle.FromLetters:
		for _, segment := range segments {
			hashes = append(hashes, words.HashedNgrams(segment, feature.Width, 1, 2)...)
		}
	case bundle.FromTrigrams:
		hashes = words.HashedNgrams(r.words, feature.Width, 3)
	case bundle.FromLatin:
		numbers = []float32{words.LatinShare(r.words)}
	}
	if feature.Type == bundle.Int8 {
		return viewAs[byte](hashes)
	}
	return viewAs[byte](numbers)
}
