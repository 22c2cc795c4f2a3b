package onnx

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"sync"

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
}

// network is an encoder's tokenizer and graph. Models with the same encoder share it, and so share its batches:
// a model and its reload, for example, or the default and one trained from it.
type network struct {
	networkKey
	users   int // guarded by the mutex of networks
	loading sync.Mutex

	graph     *graph // nil until it is loaded
	tokenizer *tokenizer.Tokenizer
}

type networkKey struct {
	id                           [sha256.Size]byte
	file, weightsFolder, outputs string
	device                       device
	runsAlone                    bool
}

// networks holds those in use. Like ONNX Runtime itself, they belong to the process.
var networks = struct {
	sync.Mutex
	byKey map[networkKey]*network
}{byKey: map[networkKey]*network{}}

func loadEncoder(model string, described bundle.Encoder, on device, outputs ...string) (*encoder, error) {
	weightsFolder, err := described.WeightsFolder()
	if err != nil {
		return nil, err
	}
	vocabulary, err := described.Read(bundle.Tokenizer)
	if err != nil {
		return nil, err
	}
	key := networkKey{
		id: described.Questions.ID, file: described.GraphFile(), weightsFolder: weightsFolder,
		outputs: strings.Join(outputs, " "), device: on, runsAlone: described.RunsAlone(),
	}
	networks.Lock()
	if networks.byKey[key] == nil {
		networks.byKey[key] = &network{networkKey: key}
	}
	e := &encoder{described, networks.byKey[key]}
	e.users++
	networks.Unlock()
	if err := e.load(model, vocabulary, outputs); err != nil {
		e.close()
		return nil, err
	}
	return e, nil
}

// load does nothing if another user has loaded the network.
func (e *encoder) load(model string, vocabulary []byte, outputs []string) (err error) {
	e.loading.Lock()
	defer e.loading.Unlock()
	if e.graph != nil {
		return nil
	}
	if e.device.cuda {
		defer holdSignalHandlers()()
	}
	if e.tokenizer, err = tokenizer.Parse(vocabulary, e.Ignore...); err != nil {
		return fmt.Errorf("model %q: %w", model, err)
	}
	inputs := []string{"input_ids", "token_type_ids", "attention_mask"}
	if e.graph, err = loadGraph(model, e, e.file, e.weightsFolder, e.device, inputs, outputs); err != nil {
		return err
	}
	if err = e.warmUp(); err != nil {
		e.graph.close()
		e.graph = nil
		return runError(model, e.device, err)
	}
	return nil
}

// warmUp shows whether the graph works. It also makes a GPU load its kernels, and take a full batch's memory.
func (e *encoder) warmUp() error {
	if _, err := e.encode([]tokenizer.Sequence{e.tokenizer.Single(nil)}); err != nil || !e.device.cuda {
		return err
	}
	tokens := max(e.Questions.Tokens, e.Answers.Context+e.Answers.Tokens)
	longest := &task{encoder: e.network, finish: func(values) error { return nil }}
	longest.sequence = e.tokenizer.PairWithin(tokens, make([]int64, tokens), nil)
	encodeInHalves(slices.Repeat([]*task{longest}, 1+gpuBatchTokens/tokens))
	return longest.err
}

// close frees the network once its last user has closed it.
func (n *network) close() {
	networks.Lock()
	n.users--
	last := n.users == 0
	if last {
		delete(networks.byKey, n.networkKey)
	}
	networks.Unlock()
	if last {
		closeAll(nil, n.graph)
	}
}

// orUnknownToken replaces a blank text, for graphs that need at least one token.
func (n *network) orUnknownToken(content string) string {
	if n.tokenizer.Blank(content) {
		return "[UNK]"
	}
	return content
}

func (n *network) onGPU() bool { return n.device.cuda }

// fits allows no padding on a CPU. It would cost time, and change the order of sums, which int8 magnifies.
func (n *network) fits(texts, shortest, longest int) bool {
	if n.device.cuda {
		return texts*longest <= gpuBatchTokens
	}
	return !n.runsAlone && shortest == longest && texts*longest <= cpuBatchTokens
}

func (n *network) encode(sequences []tokenizer.Sequence) ([]values, error) {
	outputs, err := n.graph.run(inputsOf(sequences))
	if err != nil {
		return nil, err
	}
	return outputs.rows(len(sequences))
}

func inputsOf(sequences []tokenizer.Sequence) values {
	length := 0
	for _, sequence := range sequences {
		length = max(length, len(sequence.IDs))
	}
	shape, size := shapeOf(len(sequences), length), len(sequences)*length
	ids, types, mask := make([]int64, size), make([]int64, size), make([]int64, size)
	for row, sequence := range sequences {
		for i, id := range sequence.IDs {
			ids[row*length+i], mask[row*length+i], types[row*length+i] = id, 1, sequence.Type(i)
		}
	}
	return values{
		"input_ids":      {shape: shape, int64s: ids},
		"token_type_ids": {shape: shape, int64s: types},
		"attention_mask": {shape: shape, int64s: mask},
	}
}
