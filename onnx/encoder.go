package onnx

import (
	"cmp"
	"fmt"
	"slices"

	"match2/internal/bundle"
	"match2/onnx/internal/tokenizer"
	"match2/reranker"
)

var errNoTokens = fmt.Errorf("%w: the query is empty but for invisible characters; give the text of the new question", reranker.ErrInvalid)

// encoder is a bundle's BERT graph with its tokenizer.
type encoder struct {
	*graph
	tokenizer *tokenizer.Tokenizer
	device    device
	// alone is set for int8, whose scales come from the whole input: a text in a batch would depend on the others.
	alone bool
	onGPU chan struct{}
}

func loadEncoder(b *bundle.Bundle, file string, on device, outputs []string) (encoder, error) {
	weightsFolder, err := b.WeightsFolder()
	if err != nil {
		return encoder{}, err
	}
	content, err := b.Read(bundle.Tokenizer)
	if err != nil {
		return encoder{}, err
	}
	tokenizer, err := tokenizer.Parse(content)
	if err != nil {
		return encoder{}, fmt.Errorf("model %q: %w", b.Name, err)
	}
	if on.cuda {
		defer holdSignalHandlers()()
	}
	g, err := loadGraph(b, b.GraphFile(file), weightsFolder, on, []string{"input_ids", "token_type_ids", "attention_mask"}, outputs)
	if err != nil {
		return encoder{}, err
	}
	e := encoder{g, tokenizer, on, b.Precision == bundle.Int8, make(chan struct{}, gpuRuns)}
	if err := e.warmUp(max(b.Tokens.Answer, b.Tokens.Question, b.Tokens.Pair-2)); err != nil {
		e.close()
		return encoder{}, fmt.Errorf("model %q does not run on %s: %w", b.Name, on, err)
	}
	return e, nil
}

// warmUp makes a GPU load its kernels and take a full batch's memory, which shows whether it works.
func (e encoder) warmUp(tokens int) error {
	batch := []tokenizer.Sequence{e.tokenizer.Single(nil)}
	if e.device.cuda {
		batch = slices.Repeat([]tokenizer.Sequence{e.tokenizer.Single(make([]int64, tokens))}, 1+e.device.batchTokens()/tokens)
	}
	_, err := e.encode(batch)
	return err
}

func (e encoder) orNoWords(content string) string {
	if _, hasTokens := e.tokenizer.Encode(content, 0); !hasTokens {
		return noWords
	}
	return content
}

// encode runs one batch, whose first sequence is its longest.
func (e encoder) encode(sequences []tokenizer.Sequence) ([]tensor, error) {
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
	if e.device.cuda {
		e.onGPU <- struct{}{}
		defer func() { <-e.onGPU }()
	}
	return e.run([]tensor{{shape: shape, ints: ids}, {shape: shape, ints: types}, {shape: shape, ints: mask}})
}

// batchesOf groups the indices of sequences of like length, longest first, so that little goes on padding.
func (e encoder) batchesOf(sequences []tokenizer.Sequence) (batches [][]int) {
	length := func(i int) int { return len(sequences[i].IDs) }
	order := longestFirst(len(sequences), length)
	for len(order) > 0 {
		longest, rows := length(order[0]), 1
		for !e.alone && rows < len(order) && rows*longest < e.device.batchTokens() && 4*length(order[rows]) >= 3*longest {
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
