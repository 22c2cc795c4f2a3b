package onnx

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"match2/internal/bundle"
	"match2/onnx/internal/tokenizer"
)

var errJointShape = errors.New(
	"an encoder's output does not have the shape that the manifest implies; export the bundle again")

// readPairs gives each candidate v_q, and the score that stands unless its answer bridges the two questions.
func (j *jointJob) readPairs(ctx context.Context, candidates []*jointCandidate) error {
	sequenceOf := func(c *jointCandidate) tokenizer.Sequence {
		if j.bundle.Joint.Pair == bundle.PairConcatenated {
			return j.primary.tokenizer.Pair(j.query, slices.Concat(c.question, c.answer))
		}
		return j.primary.tokenizer.Pair(j.query, c.question)
	}
	return j.pass(ctx, j.pair, candidates, sequenceOf, func(c *jointCandidate, outputs []tensor) error {
		c.inputs = append(c.inputs, outputs[1])
		return c.setScore(outputs[0])
	})
}

func (j *jointJob) readQueryWithAnswers(ctx context.Context, candidates []*jointCandidate) error {
	sequenceOf := func(c *jointCandidate) tokenizer.Sequence { return j.primary.tokenizer.Pair(j.query, c.answer) }
	return j.pass(ctx, j.bridge, candidates, sequenceOf, func(c *jointCandidate, outputs []tensor) (err error) {
		input := outputs[0]
		if j.bundle.Joint.Bridge == bundle.BridgePatterns {
			input, err = extractPattern(input, len(j.query), len(c.answer))
		}
		c.inputs = append(c.inputs, input)
		return err
	})
}

// archivedPatterns gives each candidate Pa. It is cached as its batch ends, so a cancelled request leaves its work.
func (j *jointJob) archivedPatterns(ctx context.Context, candidates []*jointCandidate) error {
	key := func(c *jointCandidate) cacheKey {
		return keyOf(j.bundle.ID, j.tenant, 0, fmt.Sprint(c.question, c.answer))
	}
	var missed []*jointCandidate
	started := time.Now()
	for _, c := range candidates {
		cached, found := j.cache.get(key(c))
		if !found {
			missed = append(missed, c)
			continue
		}
		j.stats.CachedTexts++
		// A copy, because cached bytes need not be aligned.
		values, n, w := make([]float32, len(cached.values())/4), len(c.question), len(c.answer)
		copy(viewAs[byte](values), cached.values())
		c.inputs = append(c.inputs, tensor{shape: shapeOf(len(values)/(n*w), n, w), floats: values})
	}
	addTimeSince(&j.stats.EncodeSeconds, started)
	sequenceOf := func(c *jointCandidate) tokenizer.Sequence { return j.primary.tokenizer.Pair(c.question, c.answer) }
	return j.pass(ctx, j.bridge, missed, sequenceOf, func(c *jointCandidate, outputs []tensor) error {
		pattern, err := extractPattern(outputs[0], len(c.question), len(c.answer))
		if err != nil {
			return err
		}
		j.cache.put(key(c), append(newEncoding(len(c.question), false, len(pattern.bytes())), pattern.bytes()...))
		c.inputs = append(c.inputs, pattern)
		return nil
	})
}

// pass runs a BERT over a sequence for each candidate, and hands each its own row of the outputs.
func (j *jointJob) pass(ctx context.Context, enc *encoder, candidates []*jointCandidate,
	sequenceOf func(*jointCandidate) tokenizer.Sequence, use func(*jointCandidate, []tensor) error,
) error {
	defer addTimeSince(&j.stats.EncodeSeconds, time.Now())
	sequences := make([]tokenizer.Sequence, len(candidates))
	for i, c := range candidates {
		sequences[i] = sequenceOf(c)
		j.stats.EncodedTexts++
		j.stats.Tokens += len(sequences[i].IDs)
	}
	batches := enc.batchesOf(sequences)
	return j.workers.each(ctx, len(batches), priorityLong.orBackground(j.background), func(i int) error {
		outputs, err := enc.encode(pick(sequences, batches[i]))
		if err != nil {
			return err
		}
		for row, c := range pick(candidates, batches[i]) {
			own := make([]tensor, len(outputs))
			for k, output := range outputs {
				if len(output.shape) == 0 || int(output.shape[0]) != len(batches[i]) {
					return errJointShape
				}
				size := len(output.floats) / len(batches[i])
				shape := append(shapeOf(1), output.shape[1:]...)
				own[k] = tensor{shape: shape, floats: output.floats[row*size:][:size]}
			}
			if err := use(c, own); err != nil {
				return err
			}
		}
		return nil
	})
}

// extractPattern takes P (layers, m, w) out of products (1, layers, rows, tokens).
// Those multiply each token after [CLS] with every token.
func extractPattern(products tensor, m, w int) (tensor, error) {
	firstOfAnswer := m + 2
	if len(products.shape) != 4 || int(products.shape[2]) < m || int(products.shape[3]) < firstOfAnswer+w {
		return tensor{}, errJointShape
	}
	layers, rows, tokens := int(products.shape[1]), int(products.shape[2]), int(products.shape[3])
	values := make([]float32, 0, layers*m*w)
	for layer := range layers {
		for row := range m {
			values = append(values, products.floats[(layer*rows+row)*tokens+firstOfAnswer:][:w]...)
		}
	}
	return tensor{shape: shapeOf(layers, m, w), floats: values}, nil
}
