package bundle

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
)

// Encoder is everything that determines a text's encoding: tokenizer, graph, weights, precision and lengths.
type Encoder struct {
	Name  string `json:"name"`  // starts the names of its inputs to the match graph
	Graph string `json:"graph"` // in float32; the other precisions lie beside it
	// Precision is the default for a CPU in a manifest, and the one that is served in a Bundle.
	Precision  string     `json:"precision"`
	Ignore     []string   `json:"ignore"`    // in format 3, patterns of text that is left out
	Questions  InputSpec  `json:"questions"` // the query and archived questions alike
	Answers    InputSpec  `json:"answers"`   // zero if it reads none
	Pretrained Pretrained `json:"pretrained"`

	bundle *Bundle
}

// InputSpec is how an encoder reads one kind of text, and what it keeps of it.
type InputSpec struct {
	Tokens  int `json:"tokens"`  // where the text is truncated
	Context int `json:"context"` // tokens of its question that are read before an answer
	// Segments, if not 0, says that the text is cleaned and read as words, and kept as at most so many runs of them.
	Segments int       `json:"segments"`
	Features []Feature `json:"features"`
	// ID keys the cache. It is the same in every bundle that has this encoder.
	ID [sha256.Size]byte `json:"-"`
}

// Feature is something that is kept of a text, and so an input of the match graph.
type Feature struct {
	Name     string `json:"name"`
	Width    int    `json:"width"`
	PerToken bool   `json:"perToken"`
	// PerSegment is true if it has a row for each segment. The graph's rows for a segment's tokens are averaged.
	PerSegment bool   `json:"perSegment"`
	Type       string `json:"type"`   // Int8, or empty for float32
	Source     string `json:"source"` // empty for an output of the encoder's graph
}

// The sources of features that are computed from a text's words.
const (
	FromTokens   = "tokens"   // each segment's number of tokens
	FromOffsets  = "offsets"  // the byte offsets of the sentences that hold each segment
	FromLetters  = "letters"  // each segment's hashed letters and pairs of letters
	FromTrigrams = "trigrams" // the text's hashed trigrams
	FromLatin    = "latin"    // the text's share of Latin characters
)

// HasRows reports whether the feature has a row for each token or segment.
func (f Feature) HasRows() bool { return f.PerToken || f.PerSegment }

func (f Feature) valid(input InputSpec) bool {
	if f.Width < 1 || f.Width > maxWidth || f.Type != "" && f.Type != Int8 {
		return false
	}
	if input.Segments == 0 {
		return !f.PerSegment && f.Source == ""
	}
	switch f.Source {
	case "":
		return !f.PerToken && (!f.PerSegment || f.Type == Int8)
	case FromTokens, FromOffsets, FromLetters, FromTrigrams, FromLatin:
		return !f.PerToken
	}
	return false
}

// Bytes returns the feature's size for a text of so many tokens or segments.
func (f Feature) Bytes(rows int) int {
	size := f.Width
	if f.HasRows() {
		size *= rows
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

// Read returns a file of the bundle or of the encoder's pretrained model, checked against the manifest.
func (e Encoder) Read(name string) ([]byte, error) {
	var content bytes.Buffer
	_, err := e.bundle.copy(&content, e.Pretrained, name)
	return content.Bytes(), err
}

// WeightsFolder checks the encoder's weights, and returns the folder that its graphs point into.
// It follows a link, because ONNX Runtime refuses one that leaves the folder.
func (e Encoder) WeightsFolder() (string, error) {
	folder, err := e.bundle.copy(io.Discard, e.Pretrained, Weights)
	if err != nil {
		return "", err
	}
	link := filepath.Join(folder, Weights)
	file, err := filepath.EvalSymlinks(link)
	if err == nil && filepath.Base(file) != Weights {
		err = fmt.Errorf("model %q: %s links to a file of another name; put a copy in its place", e.bundle.Name, link)
	}
	return filepath.Dir(file), err
}

// idOf hashes only what determines an encoding, so a new threshold or retrained top layers keep the cache valid.
// Stores hold these ids, so changing the hash empties every user's cache.
func (e Encoder) idOf(input InputSpec) [sha256.Size]byte {
	parts := []any{e.Precision, e.Ignore, input.Tokens, input.Context, input.Segments, input.Features}
	for _, name := range []string{e.GraphFile(), Tokenizer, Weights} {
		pin, own := e.bundle.Files[name]
		if !own {
			pin = e.Pretrained.Files[name]
		}
		parts = append(parts, pin.SHA256)
	}
	text, _ := json.Marshal(parts) // strings, numbers and booleans cannot fail
	return sha256.Sum256(text)
}

func (e Encoder) validate(own map[string]File, keepsFeatures bool) error {
	if !slices.Contains([]string{"", Float32, Int8}, e.Precision) {
		return fmt.Errorf(`"precision" is %q; it must be %s or %s`, e.Precision, Float32, Int8)
	}
	inputs := []InputSpec{e.Questions}
	if e.Answers.Tokens != 0 || len(e.Answers.Features) > 0 {
		inputs = append(inputs, e.Answers)
	}
	for _, input := range inputs {
		if input.Tokens < minTokens || input.Tokens > maxTokens || input.Context < 0 || input.Context > maxTokens {
			return fmt.Errorf(`each length in "tokens" must be from %d to %d`, minTokens, maxTokens)
		}
		if input.Segments < 0 {
			return errors.New(`"segments" must not be negative`)
		}
		malformed := func(f Feature) bool { return !f.valid(input) }
		if keepsFeatures && (len(input.Features) == 0 || slices.ContainsFunc(input.Features, malformed)) {
			return errors.New(`"features" must list the encoder's outputs, each with its width, ` +
				`and no type but int8; "perSegment" and a known "source" take "segments"`)
		}
	}
	for _, pattern := range e.Ignore {
		if _, err := regexp.Compile(pattern); err != nil {
			return fmt.Errorf(`"ignore": %w`, err)
		}
	}
	p := e.Pretrained
	if len(p.Files) > 0 && (!repositoryName.MatchString(p.Repository) || !plainName.MatchString(p.Revision)) {
		return errors.New(`"pretrained" must name a repository and a revision`)
	}
	return checkListed([]string{e.Graph, Tokenizer, Weights}, own, p.Files)
}
