// Package explain shows why Match² gave a score.
package explain

import (
	"cmp"
	"context"
	"strings"

	"match2/onnx"
	"match2/reranker"
)

// Format is the version of Explanation as JSON.
const Format = 1

// Explanation is one score, with the values that the model computed on the way to it.
type Explanation struct {
	Format   int    `json:"format"`
	Model    string `json:"model"`
	Query    string `json:"query"`
	Question string `json:"question"`
	Answer   string `json:"answer"`
	onnx.Explanation
	Threshold float64 `json:"threshold"` // the model's, from which a score means a duplicate

	// With wordings, Score is the soft mean over them and the question. All else is of the one that scored BestScore:
	// Wording, or the question if that is empty.
	Wordings  int     `json:"wordings,omitempty"`
	Wording   string  `json:"wording,omitempty"`
	BestScore float64 `json:"best_score,omitempty"`

	// Cut names the texts that were longer than the model reads. Unread holds their remaining words, by the same names.
	Cut    []string          `json:"cut"`
	Unread map[string]string `json:"unread"`
}

// Of explains a question with the answer that gives its score in a rerank, and the wording that matches best.
func Of(
	ctx context.Context, engine *onnx.Engine, model, query string, document reranker.Document,
) (Explanation, error) {
	ranking, err := reranker.Rank(ctx, engine, reranker.Query{Model: model, Text: query}, []reranker.Document{document})
	if err != nil {
		return Explanation{}, err
	}
	ranked := ranking.Results[0]
	if ranked.TitleAlone {
		document.Question = document.Title
	}
	best := document.Candidates()[0]
	if ranked.Answer != reranker.NoAnswer {
		best.Answer = document.Answers[ranked.Answer]
	}
	if ranked.Wording != "" {
		best.Question, best.WordingOf = ranked.Wording, document.Question
	}
	inside, err := engine.Explain(ctx, model, query, best)
	if err != nil {
		return Explanation{}, err
	}
	e := Explanation{
		Format: Format, Model: model, Query: query, Question: document.Question, Answer: best.Answer,
		Explanation: inside, Wordings: len(document.ScoredWordings()), Wording: ranked.Wording,
		Cut: inside.Cut.Names(), Unread: map[string]string{},
	}
	if e.Wordings > 0 {
		e.Score, e.BestScore = ranked.Score, inside.Score
	}
	for name, tokens := range map[string][]string{
		"query": inside.QueryUnread, "question": inside.QuestionUnread, "answer": inside.AnswerUnread,
	} {
		if len(tokens) > 0 {
			e.Unread[name] = strings.TrimPrefix(strings.ReplaceAll(strings.Join(tokens, " "), " ##", ""), "##")
		}
	}
	models, err := engine.Models(ctx)
	used, _ := reranker.FindModel(models, cmp.Or(model, reranker.DefaultModel)) // It has just scored.
	e.Threshold = used.Threshold
	return e, err
}
