// Package reranker defines reranking: a query, candidates, their scores and their order.
// It depends on neither Weaviate nor cgo.
package reranker

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// DefaultModel scores a request that names no model.
const DefaultModel = "match2"

var (
	// ErrInvalid marks a request that can never succeed as it stands.
	ErrInvalid = errors.New("invalid request")
	// ErrUnknownModel marks a request for a model that the scorer does not have.
	ErrUnknownModel = errors.New("unknown model")
	// ErrBusy marks a request that was refused because too many are waiting.
	ErrBusy = errors.New("too many requests are waiting to be scored")
)

// Scorer estimates how likely each candidate is to be a duplicate of the query.
// It is safe for concurrent use. Beyond float32 rounding, a score depends only on
// the model, the query and that one candidate.
type Scorer interface {
	Score(ctx context.Context, request Request) (Result, error)
	// Models returns those that a request may name, sorted by name.
	Models(ctx context.Context) ([]Model, error)
}

// Model describes a model. Two with the same ID give the same scores.
type Model struct {
	Name      string  `json:"name"`
	ID        string  `json:"id"`
	Kind      string  `json:"kind"`
	Threshold float64 `json:"threshold"` // the score from which a candidate counts as a duplicate
	// Multilingual is false for a model that reads English only.
	Multilingual bool `json:"multilingual,omitempty"`
}

// FindModel returns the named model, or an error that wraps ErrUnknownModel and lists the others.
func FindModel(models []Model, name string) (Model, error) {
	var names []string
	for _, model := range models {
		if model.Name == name {
			return model, nil
		}
		names = append(names, model.Name)
	}
	return Model{}, fmt.Errorf("%w %q; the models are %s", ErrUnknownModel, name, strings.Join(names, ", "))
}

// Request is one query with its candidates.
type Request struct {
	Model      string      `json:"model,omitempty"` // empty means DefaultModel
	Query      string      `json:"query"`
	Candidates []Candidate `json:"candidates"`
	// Background work runs only while no other request needs the processor.
	Background bool `json:"background,omitempty"`
	// Tenant separates this request's cache entries from other tenants'. It changes no score.
	Tenant string `json:"tenant,omitempty"`
	// Followed says that a sweep stores the live candidates. Their encodings then leave memory within a minute of
	// their last use, so that those of deleted texts do.
	Followed bool `json:"followed,omitempty"`
}

// Candidate is an archived question. Without an answer it is scored on the question alone.
type Candidate struct {
	Question string `json:"question"`
	Answer   string `json:"answer"`
	// WordingOf is set if Question is another wording of an archived question. It holds that archived question.
	// A model that encodes an answer with its question uses this one, so all wordings share the answer's encoding.
	WordingOf string `json:"wording_of,omitempty"`
}

// Result holds one score for each candidate, in the candidates' order.
type Result struct {
	Scores []Score `json:"scores"`
	Stats  Stats   `json:"stats"`
	// ModelID is the ID of the Model that scored. It may be empty if there were no candidates.
	ModelID string `json:"model_id"`
}

// Score is a candidate's similarity to the query.
type Score struct {
	Value      float64 `json:"value"` // from 0 to 1
	AnswerUsed bool    `json:"answer_used"`
	Cut        Cut     `json:"cut,omitzero"`
	// Passage is the part of the answer that addresses the query, exactly as written. It is empty if there is none.
	Passage string `json:"passage,omitempty"`
}

// Cut says which of a score's texts were longer than the model reads.
type Cut struct {
	Query    bool `json:"query"`
	Question bool `json:"question"`
	Answer   bool `json:"answer"`
}

// Names lists them as "query", "question" and "answer".
func (c Cut) Names() []string {
	names := []string{}
	if c.Query {
		names = append(names, "query")
	}
	if c.Question {
		names = append(names, "question")
	}
	if c.Answer {
		names = append(names, "answer")
	}
	return names
}

// Stats counts what scoring took. A text is the query, a distinct question or a distinct answer.
type Stats struct {
	CachedTexts  int `json:"cached_texts"`
	EncodedTexts int `json:"encoded_texts"`
	CutTexts     int `json:"cut_texts"`
	Tokens       int `json:"tokens"` // that went through the encoder

	// Both times include the wait for a thread.
	EncodeSeconds float64 `json:"encode_seconds"`
	MatchSeconds  float64 `json:"match_seconds"`
}

// Add adds other's counts to s.
func (s *Stats) Add(other Stats) {
	s.CachedTexts += other.CachedTexts
	s.EncodedTexts += other.EncodedTexts
	s.CutTexts += other.CutTexts
	s.Tokens += other.Tokens
	s.EncodeSeconds += other.EncodeSeconds
	s.MatchSeconds += other.MatchSeconds
}
