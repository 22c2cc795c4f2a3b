// Package bundle finds and reads model bundles: a manifest, graphs, and the pretrained files they point into.
package bundle

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
)

const (
	format       = 2
	manifestFile = "manifest.json"
	maxTokens    = 8192
)

// Files that a bundle or its pretrained model must have.
const (
	EncoderGraph = "encoder.onnx"
	MatchGraph   = "match.onnx"
	BridgeGraph  = "bridge.onnx"
	Tokenizer    = "tokenizer.json"
	Weights      = "model.safetensors"
)

// Kinds of bundle.
const (
	Split        = "split"
	Joint        = "joint"
	CrossEncoder = "cross-encoder"
)

// Manifest is all that Go knows of a bundle. docs/bundles.md describes it.
type Manifest struct {
	Format      int             `json:"format"`
	Kind        string          `json:"kind"`
	Description string          `json:"description"`
	Precision   string          `json:"precision"` // on the CPU, unless another is asked for
	Threshold   float64         `json:"threshold"`
	Tokens      Tokens          `json:"tokens"`
	Features    []Feature       `json:"features"`
	Joint       Passes          `json:"joint"`
	Files       map[string]File `json:"files"`
	Pretrained  Pretrained      `json:"pretrained"`
}

// Tokens says where text is cut. Only Pair counts [CLS] and [SEP].
type Tokens struct {
	Question  int `json:"question"`
	Answer    int `json:"answer"`
	Embedding int `json:"embedding"`
	Pair      int `json:"pair"`
}

// Passes says what a joint model's two BERTs do. One that the model lacks is empty.
type Passes struct {
	Pair   string `json:"pair"`   // what the first reads beside the query
	Bridge string `json:"bridge"` // what the second gives of a question beside the answer
}

// The values of Passes.
const (
	PairQuestion     = "question"
	PairConcatenated = "concatenated" // the question, then its answer
	BridgePatterns   = "patterns"     // of the query and of the archived question
	BridgePooled     = "pooled"       // of the query alone
)

// BridgeFile names the second BERT's graph, which is the encoder where there is no first.
func (p Passes) BridgeFile() string {
	if p.Pair == "" {
		return EncoderGraph
	}
	return BridgeGraph
}

// Feature is an output of a split model's encoder graph, and so an input of its match graph.
type Feature struct {
	Name     string `json:"name"`
	Width    int    `json:"width"`
	PerToken bool   `json:"perToken"`
	Type     string `json:"type"` // Int8, or empty for float32
}

// Bytes returns the feature's size for a text.
func (f Feature) Bytes(tokens int) int {
	size := f.Width
	if f.PerToken {
		size *= tokens
	}
	if f.Type != Int8 {
		size *= 4
	}
	return size
}

// Pretrained names files on the Hugging Face hub.
type Pretrained struct {
	Repository string          `json:"repository"`
	Revision   string          `json:"revision"`
	Files      map[string]File `json:"files"`
}

// Names become paths and URLs, so they are held to plain characters.
var (
	plainName      = regexp.MustCompile(`^\w[\w.-]*$`)
	repositoryName = regexp.MustCompile(`^\w[\w.-]*(/\w[\w.-]*)?$`)
)

func parseManifest(text []byte) (Manifest, error) {
	var m Manifest
	// A later format may give a field another type, so the version is judged first.
	err := json.Unmarshal(text, &m)
	if m.Format > format {
		return m, fmt.Errorf("it has format %d, and this release reads up to format %d; upgrade match2", m.Format, format)
	}
	if err != nil {
		return m, err
	}
	return m, m.validate()
}

func (m Manifest) validate() error {
	if m.Format < 1 {
		return fmt.Errorf(`"format" must be from 1 to %d`, format)
	}
	if !slices.Contains([]string{"", Float32, Int8}, m.Precision) {
		return fmt.Errorf(`"precision" is %q; it must be %s or %s`, m.Precision, Float32, Int8)
	}
	required := []string{EncoderGraph, Tokenizer, Weights}
	var lengths []int
	switch m.Kind {
	case Split:
		required = append(required, MatchGraph)
		lengths = []int{m.Tokens.Question, m.Tokens.Answer, m.Tokens.Embedding}
		if len(m.Features) == 0 || slices.ContainsFunc(m.Features, func(f Feature) bool { return f.Width < 1 || f.Type != "" && f.Type != Int8 }) {
			return errors.New(`"features" must list the encoder's outputs, each with its width, and no type but int8`)
		}
	case Joint:
		lengths = []int{m.Tokens.Question, m.Tokens.Answer}
		if m.Joint == (Passes{}) || !slices.Contains([]string{"", PairQuestion, PairConcatenated}, m.Joint.Pair) ||
			!slices.Contains([]string{"", BridgePatterns, BridgePooled}, m.Joint.Bridge) {
			return fmt.Errorf(`"joint" must have a "pair" (%s or %s), a "bridge" (%s or %s), or both`, PairQuestion, PairConcatenated, BridgePatterns, BridgePooled)
		}
		if m.Joint.Bridge != "" {
			required = append(required, m.Joint.BridgeFile(), MatchGraph)
		}
	case CrossEncoder:
		lengths = []int{m.Tokens.Pair}
	default:
		return fmt.Errorf(`"kind" is %q; this release serves %s, %s and %s`, m.Kind, Split, Joint, CrossEncoder)
	}
	if slices.Min(lengths) < 8 || slices.Max(lengths) > maxTokens {
		return fmt.Errorf(`each length in "tokens" must be from 8 to %d`, maxTokens)
	}
	if p := m.Pretrained; len(p.Files) > 0 && (!repositoryName.MatchString(p.Repository) || !plainName.MatchString(p.Revision)) {
		return errors.New(`"pretrained" must name a repository and a revision`)
	}
	listed := slices.AppendSeq(slices.Collect(maps.Keys(m.Files)), maps.Keys(m.Pretrained.Files))
	for _, name := range listed {
		if !plainName.MatchString(name) {
			return fmt.Errorf("%q is not a plain file name", name)
		}
	}
	for _, name := range required {
		if !slices.Contains(listed, name) {
			return fmt.Errorf("it does not list %s", name)
		}
	}
	return nil
}
