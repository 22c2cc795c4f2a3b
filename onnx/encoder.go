package onnx

import (
	"cmp"
	"fmt"
	"slices"

	"match2/internal/bundle"
	"match2/internal/wordpiece"
	"match2/reranker"
)

var errNoTokens = fmt.Errorf("%w: the query is empty but for invisible characters; give the text of the new question", reranker.ErrInvalid)

// encoder is a bundle's BERT graph with its tokenizer.
type encoder struct {
	*graph
	tokenizer *wordpiece.Tokenizer
	device    device
}

func loadEncoder(b *bundle.Bundle, on device, outputs []string) (encoder, error) {
	weightsFolder, err := b.WeightsFolder()
	if err != nil {
		return encoder{}, err
	}
	content, err := b.Read(bundle.Tokenizer)
	if err != nil {
		return encoder{}, err
	}
	tokenizer, err := wordpiece.Parse(content)
	if err != nil {
		return encoder{}, fmt.Errorf("model %q: %w", b.Name, err)
	}
	if on.cuda {
		defer holdSignalHandlers()()
	}
	g, err := loadGraph(b, bundle.EncoderGraph, weightsFolder, on, []string{"input_ids", "token_type_ids", "attention_mask"}, outputs)
	if err != nil {
		return encoder{}, err
	}
	e := encoder{g, tokenizer, on}
	// A GPU loads its kernels on first use, and only then shows whether it works.
	if _, err := e.encode([]wordpiece.Sequence{tokenizer.Single(nil)}); err != nil {
		e.close()
		return encoder{}, fmt.Errorf("model %q does not run on %s: %w", b.Name, on, err)
	}
	return e, nil
}

// encode runs one batch, whose first sequence is its longest.
func (e encoder) encode(sequences []wordpiece.Sequence) ([]tensor, error) {
	length := len(sequences[0].IDs)
	shape, size := shapeOf(len(sequences), length), len(sequences)*length
	ids, types, mask := make([]int64, size), make([]int64, size), make([]int64, size)
	for row, sequence := range sequences {
		for i, id := range sequence.IDs {
			ids[row*length+i], mask[row*length+i] = id, 1
			if i >= sequence.FirstLength {
				types[row*length+i] = 1
			}
		}
	}
	return e.run([]tensor{{shape: shape, ints: ids}, {shape: shape, ints: types}, {shape: shape, ints: mask}})
}

// batchesOf groups the indices of sequences of like length, longest first, so that little goes on padding.
func (e encoder) batchesOf(sequences []wordpiece.Sequence) (batches [][]int) {
	length := func(i int) int { return len(sequences[i].IDs) }
	order := longestFirst(len(sequences), length)
	for len(order) > 0 {
		longest, rows := length(order[0]), 1
		for rows < len(order) && rows*longest < e.device.batchTokens() && 4*length(order[rows]) >= 3*longest {
			rows++
		}
		batches, order = append(batches, order[:rows]), order[rows:]
	}
	return batches
}

func longestFirst(count int, length func(int) int) []int {
	order := make([]int, count)
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(length(b), length(a)) })
	return order
}
