package serving

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"strings"

	"match2/internal/document"
	"match2/internal/serving/cohere"
	"match2/internal/serving/wire"
	"match2/reranker"
)

func (s *service) cohereRerank(ctx context.Context, request wire.Request[[]json.RawMessage]) (any, error) {
	query := reranker.Query{Model: request.Model, Text: request.Query, Background: request.Background, Tenant: request.Tenant}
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
	reply := wire.Reply[reranker.Stats]{
		ID: rand.Text(), Model: cmp.Or(ranking.StandIn, query.Model, reranker.DefaultModel), Results: make([]wire.Result, len(ranking.Results)),
		Meta: wire.Meta[reranker.Stats]{MissingAnswers: ranking.Unanswered, Stats: ranking.Stats},
	}
	for i, ranked := range ranking.Results {
		reply.Results[i] = wire.Result{Index: ranked.Index, Score: &ranked.Score, AnswerUsed: ranked.Answer != reranker.NoAnswer, Cut: ranked.Cut.Names()}
	}
	return reply, nil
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
