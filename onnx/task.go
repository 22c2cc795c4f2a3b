package onnx

import (
	"container/list"
	"fmt"
	"slices"

	"match2/onnx/internal/tokenizer"
)

// batcher is an encoder, as the queue sees it.
type batcher interface {
	// fits reports whether so many texts, of lengths in that range, may share a run.
	fits(texts, shortest, longest int) bool
	// onGPU is true of an encoder that makes one run at a time, so that all that arrives meanwhile shares the next.
	onGPU() bool
	// encode makes one run, and returns each sequence's row of the outputs.
	encode(sequences []tokenizer.Sequence) ([]values, error)
}

// task is a text for an encoder, or without an encoder, any work for one thread.
type task struct {
	encoder  batcher
	sequence tokenizer.Sequence
	// key, unless it is zero, is held by one running task at a time. The next one can then find its result cached.
	key    cacheKey
	cached func() bool
	// finish gets the text's own row of the encoder's outputs.
	finish func(outputs values) error

	group *group
	place *list.Element // while it waits
	err   error         // its own, because a batch mixes requests and tenants
}

func runBatch(batch []*task) {
	if batch[0].encoder == nil {
		batch[0].complete(nil)
		return
	}
	uncached := slices.DeleteFunc(slices.Clone(batch), func(t *task) bool { return t.cached != nil && t.cached() })
	if len(uncached) > 0 {
		encodeInHalves(uncached)
	}
}

// encodeInHalves tries a batch that fails, as one too large for a GPU's memory does, again in halves.
// So only a text that fails alone gets an error.
func encodeInHalves(batch []*task) {
	switch rows, err := encodeTogether(batch); {
	case err == nil:
		for i, t := range batch {
			t.complete(rows[i])
		}
	case len(batch) == 1:
		batch[0].err = err
	default:
		encodeInHalves(batch[:len(batch)/2])
		encodeInHalves(batch[len(batch)/2:])
	}
}

func encodeTogether(batch []*task) (_ []values, err error) {
	defer recoverInto(&err)
	sequences := make([]tokenizer.Sequence, len(batch))
	for i, t := range batch {
		sequences[i] = t.sequence
	}
	return batch[0].encoder.encode(sequences)
}

func (t *task) complete(outputs values) {
	defer recoverInto(&t.err)
	t.err = t.finish(outputs)
}

// recoverInto is deferred on goroutines that no request handler recovers, where a panic would crash Weaviate.
func recoverInto(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the model failed: %v", cause)
	}
}
