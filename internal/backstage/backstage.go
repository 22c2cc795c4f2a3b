// Package backstage reaches the parts of our scorers that are no public API, and so may still change.
package backstage

import (
	"context"

	"match2/internal/store"
	"match2/internal/warming"
	"match2/reranker"
)

// WarmRequest names candidates that the models will be asked about.
type WarmRequest = warming.Request[reranker.Candidate]

// Warmer encodes candidates ahead of queries, in the time that queries leave free.
type Warmer interface {
	// Warm reports on each process that scores.
	Warm(ctx context.Context, request WarmRequest) ([]warming.Report, error)
}

// Engine is the private side of an onnx.Engine.
type Engine interface {
	Warmer
	// StoreStats are zero without a store.
	StoreStats() store.Stats
}

// EngineOf returns nil for any scorer but an onnx.Engine. That package sets it, as it could only export a method.
var EngineOf = func(reranker.Scorer) Engine { return nil }

// WarmerOf returns nil for a scorer that cannot be warmed.
func WarmerOf(scorer reranker.Scorer) Warmer {
	if warmer, warms := scorer.(Warmer); warms {
		return warmer
	}
	return EngineOf(scorer)
}

// WarmRequestFor names what reranker.Rank would score for the documents.
func WarmRequestFor(models []string, documents []reranker.Document) WarmRequest {
	request := WarmRequest{Models: models}
	for _, document := range documents {
		answers := document.Answers
		if len(answers) == 0 {
			answers = []string{""}
		}
		for _, answer := range answers {
			request.Candidates = append(request.Candidates, reranker.Candidate{Question: document.Question, Answer: answer})
		}
	}
	return request
}
