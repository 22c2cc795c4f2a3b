package onnx

import (
	"cmp"
	"fmt"
	"slices"

	"match2/internal/bundle"
	"match2/onnx/internal/tokenizer"
	"match2/reranker"
)

var errNoTokens = fmt.Errorf(
	"%w: the query is empty but for invisible characters; give the text of the new question", reranker.ErrInvalid)

// encoder is a bundle's encoder, loaded.
type encoder struct {
	bundle.Encoder
	*network
	outputs []string
	device  device
}

func loadEncoder(model string, described bundle.Encoder, on device, outputs []string) (*encoder, error) {
	weightsFolder, err := described.WeightsFolder()
	if err != nil {
		return nil, err
	}
	content, err := described.Read(bundle.Tokenizer)
	if err != nil {
		return nil, err
	}
	if on.cuda {
		defer holdSignalHandlers()()
	}
	e := &encoder{described, useNetwork(described, weightsFolder, on, outputs), outputs, on}
	if err := e.load(model, described, content, outputs); err != nil {
		e.close()
		return nil, err
	}
	if err := e.warmUp(); err != nil {
		e.close()
		return nil, fmt.Errorf("model %q does not run on %s: %w", model, on, err)
	}
	return e, nil
}

// warmUp makes a GPU load its kernels and take a full batch's memory, which shows whether it works.
func (e *encoder) warmUp() error {
	batch := []tokenizer.Sequence{e.tokenizer.Single(nil)}
	if e.device.cuda {
		tokens := max(e.Questions.Tokens, e.Answers.Context+e.Answers.Tokens)
		longest := e.tokenizer.PairWithin(tokens, make([]int64, tokens), nil)
		batch = slices.Repeat([]tokenizer.Sequence{longest}, 1+e.device.batchTokens()/tokens)
	}
	_, err := e.encode(batch)
	return err
}

// orUnknownToken replaces a blank text, for graphs that need at least one token.
func (e *encoder) orUnknownToken(content string) string {
	if e.tokenizer.Blank(content) {
		return "[UNK]"
	}
	return content
}

// encode runs one batch, whose first sequence is its longest.
func (e *encoder) encode(sequences []tokenizer.Sequence) ([]tensor, error) {
	length := len(sequences[0].IDs)
	shape, size := shapeOf(len(sequences), length), len(sequences)*length
	ids, types, mask := make([]int64, size), make([]int64, size), make([]int64, size)
	for row, sequence := range sequences {
		for i, id := range sequence.IDs {
			ids[row*length+i], mask[row*length+i], types[row*length+i] = id, 1, sequence.Type(i)
		}
	}
	if e.device.cuda {
		e.onGPU <- struct{}{}
		defer func() { <-e.onGPU }()
	}
	return e.graph.run([]tensor{
		{shape: shape, int64s: ids}, {shape: shape, int64s: types}, {shape: shape, int64s: mask},
	})
}

// batchesOf groups the indices of sequences of similar length, longest first, to minimize padding.
func (e *encoder) batchesOf(sequences []tokenizer.Sequence) (batches [][]int) {
	length := func(i int) int { return len(sequences[i].IDs) }
	order := longestFirst(len(sequences), length)
	// In int8 the scales come from the whole input, so a text in a batch would depend on the others.
	alone := e.Precision == bundle.Int8
	for len(order) > 0 {
		longest, rows := length(order[0]), 1
		for !alone && rows < len(order) && rows*longest < e.device.batchTokens() &&
			4*length(order[rows]) >= 3*longest {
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
