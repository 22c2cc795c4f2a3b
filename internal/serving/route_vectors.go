package serving

import (
	"context"
	"strings"

	"match2/internal/bundle"
)

type vectorsRequest struct {
	Text   *string `json:"text"`
	Config struct {
		Encoder string `json:"pooling_strategy"`
	} `json:"config"`
}

// vectors answers Weaviate's text2vec-transformers. That module sends a collection's poolingStrategy with each text,
// so that is where a collection names its encoder. A way of pooling means the English one.
// Another model's name, or a misspelt one, is refused: its vectors would be taken for that model's.
func (s *service) vectors(ctx context.Context, request vectorsRequest) (any, error) {
	if request.Text == nil {
		return nil, invalid(`"text" is missing`)
	}
	model := bundle.EnglishVectors
	if strings.HasPrefix(request.Config.Encoder, "match2") {
		model = request.Config.Encoder
	}
	vectors, err := s.engine.EmbedWith(ctx, model, []string{*request.Text})
	if err != nil {
		return nil, err
	}
	return map[string]any{"text": *request.Text, "dims": len(vectors[0]), "vector": vectors[0]}, nil
}
