package collection

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"match2/internal/document"
	"match2/internal/weaviate"
	"match2/reranker"
	"match2/schema"
)

const (
	// DefaultCandidates is how many hits of the hybrid search are reranked.
	DefaultCandidates = 50
	// DefaultThreshold is the rerank score from which a candidate is a likely duplicate, for a model that
	// does not give its own.
	DefaultThreshold = 0.5
)

// Request is one search: a hybrid search for candidates and then, if asked, the rerank.
type Request struct {
	Text       string
	Candidates int // DefaultCandidates if 0.
	// Exclude lists UUIDs to leave out. As many more candidates are fetched, to make up for them.
	Exclude []string
	// Rerank is nil for the order and scores of the hybrid search. The candidates are the same.
	Rerank *Rerank
	// SkipAnswers leaves a hit's answers empty, which saves a read. The rerank still uses them.
	SkipAnswers bool
	// SkipWordings keeps the search for candidates from looking in the wordings. The rerank still uses them.
	SkipWordings bool
}

// Rerank adjusts the rerank. The zero value returns every candidate, scored by the collection's model.
type Rerank struct {
	Model    string
	TopN     int
	MinScore float64
}

// Hit is a candidate.
type Hit struct {
	Summary
	// Document is what the collection's settings choose to score. It has no answers or wordings with SkipAnswers.
	Document reranker.Document `json:"-"`
	Answer   string            `json:"answer"`            // The one that the rerank used, else the first.
	Passage  string            `json:"passage,omitempty"` // The part of Answer that addresses the query.
	Score    float64           `json:"score"`
	Model    string            `json:"model,omitempty"` // Empty without a rerank.
	// Which of "query", "question" and "answer" the model did not read whole.
	Cut []string `json:"cut,omitempty"`
	// IsDuplicate says that a person has confirmed it as one.
	IsDuplicate bool `json:"is_duplicate,omitempty"`
	// Properties are those that Searcher.Shown names.
	Properties map[string]any `json:"properties,omitempty"`
}

// Search returns the hits, best first.
func (s *Searcher) Search(ctx context.Context, request Request) ([]Hit, error) {
	if strings.TrimSpace(request.Text) == "" {
		return nil, errors.New("the question is empty; give some words to search for")
	}
	var objects []weaviate.Object
	err := s.client.Get(ctx, s.query(request), &objects)
	objects = slices.DeleteFunc(objects, func(object weaviate.Object) bool {
		return s.hidesDuplicates && s.isDuplicate(object) || slices.Contains(request.Exclude, object.ID())
	})
	if err = cmp.Or(err, s.restoreIDs(ctx, objects)); err != nil {
		return nil, err
	}
	r := s.reader
	if request.SkipAnswers {
		r.Answers = nil
	}
	questions, err := r.questions(ctx, objects)
	if err != nil {
		return nil, err
	}
	hits := make([]Hit, len(questions))
	for i, question := range questions {
		if hits[i], err = s.scoredHit(question, request.Rerank != nil); err != nil {
			return nil, err
		}
	}
	return hits, nil
}

func (s *Searcher) scoredHit(question Question, reranked bool) (Hit, error) {
	scored := question.Additional()
	if results := scored.List("rerank"); len(results) > 0 {
		scored = results[0]
	}
	hit := s.hit(question, scored.Text("answerId"))
	hit.Model, hit.Cut, hit.Passage = scored.Text("model"), document.Strings(scored["cut"]), scored.Text("passage")
	var err error
	// The score is a number from the rerank, but a string from the search.
	if hit.Score, err = strconv.ParseFloat(fmt.Sprint(scored["score"]), 64); err != nil {
		return Hit{}, fmt.Errorf("the object %s came back without a score; "+
			"check that %s is its collection's only reranker", hit.UUID, schema.ModuleName)
	}
	if reranked && hit.Score < 0 {
		return Hit{}, &weaviate.QueryError{Reason: `the rerank failed, and the collection's "onFailure" kept ` +
			"the search's order, which tells nothing of duplicates; Weaviate's log has the cause"}
	}
	return hit, nil
}

func (s *Searcher) hit(question Question, answerID string) Hit {
	hit := Hit{Summary: s.summary(question), Document: question.Document, IsDuplicate: s.isDuplicate(question.Object)}
	if answers := question.Document.Answers; len(answers) > 0 {
		hit.Answer = answers[max(0, slices.Index(question.AnswerIDs, answerID))]
	}
	if len(s.shown) > 0 {
		hit.Properties = map[string]any{}
	}
	for _, name := range s.shown {
		hit.Properties[name] = question.Object[name]
	}
	return hit
}
