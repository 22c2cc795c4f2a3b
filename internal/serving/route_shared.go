package serving

import (
	"context"
	"encoding/json"
)

// rerankShared answers POST /rerank, which several services have, each with a body and a reply of its own.
func (s *service) rerankShared(ctx context.Context, request rerankRequest) (any, error) {
	switch {
	case request.Property != nil:
		return s.rerankForWeaviate(ctx, request)
	case request.Texts != nil && request.Documents == nil:
		return s.rerankForTEI(ctx, request)
	case request.RawScores != nil:
		// Infinity's client always sends raw_scores.
		request.bareDocuments = true
		return s.rerank(ctx, request)
	default:
		return s.rerankV1(ctx, request)
	}
}

// weaviateReply is for Weaviate's reranker-transformers, which matches scores by position.
type weaviateReply struct {
	Query  string          `json:"query"`
	Scores []weaviateScore `json:"scores"`
}

type weaviateScore struct {
	Document json.RawMessage `json:"document"`
	Score    *float64        `json:"score"`
}

func (s *service) rerankForWeaviate(ctx context.Context, request rerankRequest) (any, error) {
	request.TopN = nil
	reply, err := s.rerank(ctx, request)
	scores := make([]weaviateScore, len(reply.Results))
	for _, result := range reply.Results {
		scores[result.Index] = weaviateScore{request.Documents[result.Index], result.Score}
	}
	return weaviateReply{request.Query, scores}, err
}

type teiResult struct {
	Index int      `json:"index"`
	Score *float64 `json:"score"`
	Text  any      `json:"text,omitempty"`
}

// rerankForTEI answers as Text Embeddings Inference does.
// Texts are always truncated at their end, whatever "truncate" says.
func (s *service) rerankForTEI(ctx context.Context, request rerankRequest) (any, error) {
	request.Documents, request.ReturnDocuments, request.bareDocuments = request.Texts, &request.ReturnText, true
	reply, err := s.rerank(ctx, request)
	results := make([]teiResult, len(reply.Results))
	for i, result := range reply.Results {
		results[i] = teiResult{result.Index, result.Score, result.Document}
	}
	return results, err
}
