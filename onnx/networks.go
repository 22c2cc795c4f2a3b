package onnx

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"sync"

	"match2/internal/bundle"
	"match2/onnx/internal/tokenizer"
)

// network is an encoder's tokenizer and graph. Loading one takes a second and several times its memory,
// so models with the same encoder share it, such as a model and its reload, or the default and one trained from it.
type network struct {
	key     networkKey
	users   int // guarded by the mutex of networks
	loading sync.Mutex

	graph     *graph // nil until it is loaded
	tokenizer *tokenizer.Tokenizer
	onGPU     chan struct{}
}

type networkKey struct {
	id                            [sha256.Size]byte
	graph, weightsFolder, outputs string
	device                        device
}

// networks holds those in use. Like ONNX Runtime itself, they belong to the process.
var networks = struct {
	sync.Mutex
	byKey map[networkKey]*network
}{byKey: map[networkKey]*network{}}

// useNetwork returns the encoder's network, which may be yet to load. The caller closes it.
func useNetwork(described bundle.Encoder, weightsFolder string, on device, outputs []string) *network {
	key := networkKey{described.Questions.ID, described.GraphFile(), weightsFolder, strings.Join(outputs, " "), on}
	networks.Lock()
	defer networks.Unlock()
	if networks.byKey[key] == nil {
		networks.byKey[key] = &network{key: key, onGPU: make(chan struct{}, gpuRuns)}
	}
	networks.byKey[key].users++
	return networks.byKey[key]
}

// close frees the network once its last user has closed it.
func (n *network) close() {
	networks.Lock()
	n.users--
	last := n.users == 0
	if last {
		delete(networks.byKey, n.key)
	}
	networks.Unlock()
	if last && n.graph != nil {
		n.graph.close()
	}
}

// load does nothing if another user has loaded the network.
func (n *network) load(model string, described bundle.Encoder, vocabulary []byte, outputs []string) (err error) {
	n.loading.Lock()
	defer n.loading.Unlock()
	if n.graph != nil {
		return nil
	}
	if n.tokenizer, err = tokenizer.Parse(vocabulary, described.Ignore...); err != nil {
		return fmt.Errorf("model %q: %w", model, err)
	}
	inputs := []string{"input_ids", "token_type_ids", "attention_mask"}
	n.graph, err = loadGraph(model, described, n.key.graph, n.key.weightsFolder, n.key.device, inputs, outputs)
	return err
}
