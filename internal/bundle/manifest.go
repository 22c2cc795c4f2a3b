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
	format       = 4
	manifestFile = "manifest.json"
	minTokens    = 8
	maxTokens    = 8192
	maxWidth     = 1 << 16
)

// Files that a bundle or its pretrained model must have.
const (
	MatchGraph   = "match.onnx"
	CompareGraph = "compare.onnx" // optional
	Tokenizer    = "tokenizer.json"
	Weights      = "model.safetensors"
)

// Kinds of bundle.
const (
	Split        = "split"
	Cosine       = "cosine" // served as Split is, but with no matching patterns
	Joint        = "joint"
	CrossEncoder = "cross-encoder"
)

// Manifest is all that Go knows of a bundle. docs/bundles.md describes it.
type Manifest struct {
	Format    int             `json:"format"`
	Kind      string          `json:"kind"`
	Threshold float64         `json:"threshold"`
	OnRequest bool            `json:"onRequest"` // Its weights are fetched only when it is named.
	Languages []string        `json:"languages"` // those that it reads, or "*" for many; English if absent
	Encoders  []Encoder       `json:"encoders"`
	Joint     Passes          `json:"joint"`
	Files     map[string]File `json:"files"`
}

// legacyEncoder is what formats 1 and 2 say of their encoder, at the top of the manifest.
type legacyEncoder struct {
	Precision  string                               `json:"precision"`
	Tokens     struct{ Question, Answer, Pair int } `json:"tokens"` // Only Pair counts the special tokens.
	Features   []Feature                            `json:"features"`
	Pretrained Pretrained                           `json:"pretrained"`
}

func (s legacyEncoder) asEncoders(m Manifest) []Encoder {
	e := Encoder{Graph: "encoder.onnx", Precision: s.Precision, Pretrained: s.Pretrained}
	if m.Kind == CrossEncoder {
		e.Questions.Tokens = s.Tokens.Pair
		return []Encoder{e}
	}
	e.Questions = InputSpec{Tokens: s.Tokens.Question, Features: s.Features}
	e.Answers = InputSpec{Tokens: s.Tokens.Answer, Features: s.Features}
	if m.Kind != Joint || m.Joint.Pair == "" || m.Joint.Bridge == "" {
		return []Encoder{e}
	}
	bridge := e
	bridge.Graph = "bridge.onnx"
	return []Encoder{e, bridge}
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

// Names become paths and URLs, so they are held to plain characters.
var (
	plainName      = regexp.MustCompile(`^\w[\w.-]*$`)
	repositoryName = regexp.MustCompile(`^\w[\w.-]*(/\w[\w.-]*)?$`)
)

func parseManifest(text []byte) (Manifest, error) {
	var file struct {
		Manifest
		legacyEncoder
	}
	// A later format may give a field another type, so the version is checked first.
	err := json.Unmarshal(text, &file)
	m := file.Manifest
	if m.Format > format {
		return m, fmt.Errorf("it has format %d, and this release reads up to format %d; upgrade match2",
			m.Format, format)
	}
	if err != nil {
		return m, err
	}
	if !m.ListsEncoders() {
		m.Encoders = file.asEncoders(m)
	}
	return m, m.validate()
}

// Multilingual reports whether the model reads more than English.
func (m Manifest) Multilingual() bool {
	return slices.ContainsFunc(m.Languages, func(language string) bool { return language != "en" })
}

// ListsEncoders is false for formats 1 and 2, whose encoder has no id but the whole bundle's.
func (m Manifest) ListsEncoders() bool { return m.Format >= 3 }

func (m Manifest) validate() error {
	if m.Format < 1 {
		return fmt.Errorf(`"format" must be from 1 to %d`, format)
	}
	if len(m.Encoders) == 0 {
		return errors.New(`"encoders" must list at least one`)
	}
	keepsFeatures := m.Kind == Split || m.Kind == Cosine
	switch {
	case m.Kind == Joint:
		if err := m.Joint.validate(m.Encoders); err != nil {
			return err
		}
	case !keepsFeatures && m.Kind != CrossEncoder:
		return fmt.Errorf(`"kind" is %q; this release serves %s, %s, %s and %s`,
			m.Kind, Split, Cosine, Joint, CrossEncoder)
	}
	for _, e := range m.Encoders {
		if err := e.validate(m.Files, keepsFeatures); err != nil {
			return err
		}
	}
	if keepsFeatures || m.Joint.Bridge != "" {
		return checkListed([]string{MatchGraph}, m.Files)
	}
	return nil
}

func (p Passes) validate(encoders []Encoder) error {
	if p == (Passes{}) || !slices.Contains([]string{"", PairQuestion, PairConcatenated}, p.Pair) ||
		!slices.Contains([]string{"", BridgePatterns, BridgePooled}, p.Bridge) {
		return fmt.Errorf(`"joint" must have a "pair" (%s or %s), a "bridge" (%s or %s), or both`,
			PairQuestion, PairConcatenated, BridgePatterns, BridgePooled)
	}
	passes := 1
	if p.Pair != "" && p.Bridge != "" {
		passes = 2
	}
	if len(encoders) != passes || slices.ContainsFunc(encoders, func(e Encoder) bool { return e.Answers.Tokens == 0 }) {
		return errors.New(`"encoders" must have one entry for each pass in "joint", each with "answers"`)
	}
	return nil
}

func checkListed(required []string, lists ...map[string]File) error {
	var listed []string
	for _, files := range lists {
		listed = slices.AppendSeq(listed, maps.Keys(files))
	}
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
