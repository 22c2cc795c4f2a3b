package explain

import (
	"context"

	"match2/reranker"
)

// OfDocument explains a question with the answer that gives its score in a rerank, and the wording that matches best.
func OfDocument(ctx context.Context, engine Engine, model, query string, document reranker.Document) (Explanation, error) {
	candidates := reranker.CandidatesOf([]reranker.Document{document})
	if len(candidates) == 1 {
		return Of(ctx, engine, model, query, candidates[0])
	}
	ranking, err := reranker.Rank(ctx, engine, reranker.Query{Model: model, Text: query}, []reranker.Document{document})
	if err != nil {
		return Explanation{}, err
	}
	ranked, chosen := ranking.Results[0], candidates[0]
	if ranked.Answer != reranker.NoAnswer {
		chosen.Answer = document.Answers[ranked.Answer]
	}
	if ranked.Wording != "" {
		chosen.Question, chosen.WordingOf = ranked.Wording, document.Question
	}
	e, err := Of(ctx, engine, model, query, chosen)
	if e.Wordings = len(document.ScoredWordings()); e.Wordings > 0 {
		e.Question, e.Wording, e.BestScore, e.Score = document.Question, ranked.Wording, e.Score, ranked.Score
	}
	return e, err
}
