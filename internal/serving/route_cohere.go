package serving

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"strings"

	"match2/internal/document"
	"match2/internal/serving/cohere"
	"match2/reranker"
)

type cohereRequest struct {
	Model      string            `json:"model"`
	Query      string            `json:"query"`
	Documents  []json.RawMessage `json:"documents"`
	TopN       *int              `json:"top_n"`
	Background bool              `json:"background"`
}

type cohereResult struct {
	Index      int     `json:"index"`
	Score      float64 `json:"relevance_score"`
	AnswerUsed bool    `json:"answer_used"`
}

func (s *service) cohereRerank(ctx context.Context, request cohereRequest) (any, error) {
	query := reranker.Query{Model: request.Model, Text: request.Query, Background: request.Background}
	if request.TopN != nil {
		if query.TopN = *request.TopN; query.TopN < 1 {
			return nil, invalid("top_n is %d; it must be 1 or more", query.TopN)
		}
	}
	documents, err := readDocuments(request.Documents)
	if err != nil {
		return nil, err
	}
	ranking, err := reranker.Rank(ctx, s.scorer, query, documents)
	if errors.Is(err, reranker.ErrUnknownModel) && strings.HasPrefix(query.Model, cohere.ModelPrefix) {
		query.Model = reranker.DefaultModel
		ranking, err = reranker.Rank(ctx, s.scorer, query, documents)
	}
	if err != nil {
		return nil, err
	}
	results := make([]cohereResult, len(ranking.Results))
	for i, ranked := range ranking.Results {
		results[i] = cohereResult{ranked.Index, ranked.Score, ranked.Answer != reranker.NoAnswer}
	}
	meta := map[string]any{"missing_answers": ranking.Unanswered, "stats": ranking.Stats}
	return map[string]any{"id": rand.Text(), "results": results, "meta": meta}, nil
}

func readDocuments(values []json.RawMessage) ([]reranker.Document, error) {
	if values == nil {
		return nil, invalid(`"documents" is missing; give a list of strings or of {"question", "answer"}`)
	}
	documents := make([]reranker.Document, len(values))
	for i, value := range values {
		var err error
		if documents[i], err = readDocument(value); err != nil {
			return nil, invalid("document %d: %w", i, err)
		}
	}
	return documents, nil
}

func readDocument(value json.RawMessage) (reranker.Document, error) {
	var text *string
	if json.Unmarshal(value, &text) == nil && text != nil {
		return document.Split(*text)
	}
	// Unknown keys are refused: a misspelt "answer" would otherwise cost accuracy in silence.
	var fields map[string]*string
	err := json.Unmarshal(value, &fields)
	question, answer := fields["question"], fields["answer"]
	delete(fields, "answer")
	if err != nil || question == nil || len(fields) != 1 {
		return reranker.Document{}, errors.New(`it must be a string, or an object with the string "question" and at most an "answer"`)
	}
	if answer == nil {
		return reranker.Document{Question: *question}, nil
	}
	return reranker.Document{Question: *question, Answers: []string{*answer}}, nil
}
