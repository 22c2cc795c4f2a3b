package explain

import (
	"context"

	"match2/reranker"
)

// OfDocument explains a question with the one of its answers that gives its score in a rerank.
func OfDocument(ctx context.Context, engine Engine, model, query string, document reranker.Document) (Explanation, error) {
	candidates := reranker.CandidatesOf([]reranker.Document{document})
	chosen := 0
	if len(candidates) > 1 {
		ranking, err := reranker.Rank(ctx, engine, reranker.Query{Model: model, Text: query}, []reranker.Document{document})
		if err != nil {
			return Explanation{}, err
		}
		chosen = max(0, ranking.Results[0].Answer)
	}
	return Of(ctx, engine, model, query, candidates[chosen])
}
