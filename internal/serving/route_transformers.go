package serving

import (
	"context"
	"encoding/json"

	"match2/reranker"
)

type transformersRequest struct {
	Query     string            `json:"query"`
	Documents []json.RawMessage `json:"documents"`
}

type transformersScore struct {
	Document json.RawMessage `json:"document"`
	Score    float64         `json:"score"`
}

// transformersRerank answers Weaviate's reranker-transformers, which matches scores by position.
func (s *service) transformersRerank(ctx context.Context, request transformersRequest) (any, error) {
	documents, err := readDocuments(request.Documents)
	if err != nil {
		return nil, err
	}
	ranking, err := reranker.Rank(ctx, s.scorer, reranker.Query{Text: request.Query}, documents)
	if err != nil {
		return nil, err
	}
	scores := make([]transformersScore, len(documents))
	for _, ranked := range ranking.Results {
		scores[ranked.Index] = transformersScore{request.Documents[ranked.Index], ranked.Score}
	}
	return map[string]any{"query": request.Query, "scores": scores}, nil
}

type vectorsRequest struct {
	Text *string `json:"text"`
}

// vectors answers Weaviate's text2vec-transformers. The encoder has one way of pooling, so "config" is not read.
func (s *service) vectors(ctx context.Context, request vectorsRequest) (any, error) {
	if request.Text == nil {
		return nil, invalid(`"text" is missing`)
	}
	vectors, err := s.engine.Embed(ctx, []string{*request.Text})
	if err != nil {
		return nil, err
	}
	return map[string]any{"text": *request.Text, "dims": len(vectors[0]), "vector": vectors[0]}, nil
}
