package serving

import "context"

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
