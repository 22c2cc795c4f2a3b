// Package search finds a question's likely duplicates in any collection that has reranker-match2
// settings: a hybrid search for candidates, then, if asked, the rerank.
package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"match2/internal/weaviate"
)

const (
	// DefaultCandidates is how many hits of the hybrid search are reranked.
	DefaultCandidates = 50
	// DefaultThreshold is the rerank score from which a candidate is a likely duplicate, for a model that
	// does not give its own.
	DefaultThreshold = 0.5

	// vectorWeight is the hybrid search's alpha; keywords have the rest.
	vectorWeight = 0.75
)

// Request is one search.
type Request struct {
	Text       string
	Candidates int // DefaultCandidates if 0.
	// Exclude lists UUIDs to leave out. As many more candidates are fetched, to make up for them.
	Exclude []string
	// Among lists UUIDs. If there are any, these are the candidates, and there is no hybrid search.
	Among []string
	// Rerank is nil for the order and scores of the hybrid search. The candidates are the same.
	Rerank *Rerank
	// SkipAnswers leaves Hit.Answer empty, which saves a read. The rerank still uses the answers.
	SkipAnswers bool
}

// Rerank adjusts the rerank. The zero value returns every candidate, scored by the collection's model.
type Rerank struct {
	Model    string
	TopN     int
	MinScore float64
}

// Question is a stored question.
type Question struct {
	ID   string `json:"id"` // Its id in its archive, or its UUID if it has none.
	UUID string `json:"uuid"`
	Text string `json:"question"`
}

// Hit is a candidate.
type Hit struct {
	Question
	Answer string  `json:"answer"` // The one that the rerank used, else the first.
	Score  float64 `json:"score"`
	Model  string  `json:"model,omitempty"` // Empty without a rerank.
}

// Search returns the hits, best first.
func (s *Searcher) Search(ctx context.Context, request Request) ([]Hit, error) {
	if strings.TrimSpace(request.Text) == "" {
		return nil, errors.New("the question is empty; give some words to search for")
	}
	var objects []object
	if err := s.client.Get(ctx, s.query(request), &objects); err != nil {
		return nil, err
	}
	hits := make([]Hit, 0, len(objects))
	for _, found := range objects {
		hit, err := s.hit(found, request.Rerank != nil)
		if err != nil {
			return nil, err
		}
		if slices.Contains(request.Exclude, hit.UUID) {
			continue
		}
		if !request.SkipAnswers && s.sharesAnswers() {
			answer, err := s.sharedAnswer(ctx, hit.UUID, found.scored().text("answerId"))
			if err != nil {
				return nil, fmt.Errorf("reading the answer of %s: %w", hit.ID, err)
			}
			hit.Answer = s.plain(answer)
		}
		hits = append(hits, hit)
	}
	return hits, nil
}

// GraphQL returns the query that Search sends.
func (s *Searcher) GraphQL(request Request) string { return s.client.GraphQL(s.query(request)) }

func (s *Searcher) query(request Request) weaviate.Query {
	selection, limit := s.firstStage(request.Text), cmp.Or(request.Candidates, DefaultCandidates)+len(request.Exclude)
	if len(request.Among) > 0 {
		selection, limit = weaviate.Where("id", "ContainsAny", request.Among), len(request.Among)
	}

	fields := s.questionFields()
	if !request.SkipAnswers && !s.sharesAnswers() {
		fields = append(fields, s.answerFields()...)
	}
	score := "score"
	if request.Rerank != nil {
		score = rerankField(request, limit)
	}
	return weaviate.Query{
		Collection: s.collection,
		Arguments:  []string{selection, fmt.Sprintf("limit: %d", limit)},
		Fields:     append(fields, "_additional { id "+score+" }"),
	}
}

func (s *Searcher) firstStage(text string) string {
	arguments := fmt.Sprintf("query: %s, properties: %s",
		weaviate.Literal(text), weaviate.Literal(s.settings.QuestionProperties))
	if s.KeywordsOnly() {
		return "bm25: {" + arguments + "}"
	}
	if s.targetVector != "" {
		arguments += ", targetVectors: " + weaviate.Literal([]string{s.targetVector})
	}
	return fmt.Sprintf("hybrid: {%s, alpha: %v}", arguments, vectorWeight)
}

// rerankField always gives topN and minScore, lest the collection's own settings drop candidates.
func rerankField(request Request, limit int) string {
	if request.Rerank.TopN > 0 {
		limit = min(limit, request.Rerank.TopN)
	}
	arguments := fmt.Sprintf("query: %s, topN: %d, minScore: %s",
		weaviate.Literal(request.Text), limit, weaviate.Literal(request.Rerank.MinScore))
	if request.Rerank.Model != "" {
		arguments += ", model: " + weaviate.Literal(request.Rerank.Model)
	}
	if len(request.Exclude) > 0 {
		arguments += ", exclude: " + weaviate.Literal(request.Exclude)
	}
	return "rerank(" + arguments + ") { score answerId model }"
}
