package compare

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"match2/internal/dataset/labels"
	"match2/internal/weaviate/collection"
	"match2/reranker"
)

// Collection finds candidates in Weaviate. Labels may name a question by its id in the archive or by its UUID.
type Collection struct {
	Searcher   *collection.Searcher
	Candidates int // for each query
}

// Resolve gives queries that are ids alone their texts, and drops the labels of questions that are not stored.
func (c Collection) Resolve(ctx context.Context, set *labels.Set) error {
	stored, err := c.Searcher.Lookup(ctx, set.IDs())
	if err != nil {
		return err
	}
	texts := map[string]string{}
	for id, question := range stored {
		texts[id] = question.Text
	}
	if err := set.Resolve(texts); err != nil {
		return fmt.Errorf("%w, and %s", err, c.Searcher.IDAdvice())
	}
	return nil
}

// Search returns the first stage's hits, without the query itself.
func (c Collection) Search(ctx context.Context, query labels.Query) ([]labels.Candidate, error) {
	request := collection.Request{Text: query.Text, Candidates: c.Candidates + 1}
	hits, err := c.Searcher.Search(ctx, request)
	// A query that is a known wording would find its duplicate by its own words.
	hasQuery := func(hit collection.Hit) bool {
		return len(query.WordingsBesides(hit.Document.Wordings)) < len(hit.Document.Wordings)
	}
	if slices.ContainsFunc(hits, hasQuery) {
		request.SkipWordings = true
		hits, err = c.Searcher.Search(ctx, request)
	}
	var candidates []labels.Candidate
	seen := map[string]bool{}
	for _, hit := range hits {
		id, d := hit.ID, hit.Document
		// Objects that share an id must not earn its label twice.
		if _, labelled := query.Grades[hit.UUID]; labelled || seen[id] {
			id = hit.UUID
		}
		if seen[id] = true; !query.IsOwn(hit.ID) && !query.IsOwn(hit.UUID) {
			candidates = append(candidates, labels.Candidate{
				ID: id, Candidate: reranker.Candidate{Question: hit.Text, Answer: hit.Answer}, Answers: d.Answers,
				Title: d.Title, Wordings: query.WordingsBesides(d.Wordings), Links: d.Links,
			})
		}
	}
	return candidates[:min(len(candidates), c.Candidates)], err
}

// withRepeats adds to a query's labels the candidates that the archive knows to repeat one of its duplicates.
// A reply with the original's answer is right, though the label names its closed copy.
func withRepeats(query labels.Query) map[string]int {
	grades := maps.Clone(query.Grades)
	var known []reranker.Links
	for _, id := range query.Duplicates() {
		known = append(known, reranker.Links{ID: id})
		if i := slices.IndexFunc(query.Candidates, func(c labels.Candidate) bool { return c.ID == id }); i >= 0 {
			known[len(known)-1] = query.Candidates[i].Links
		}
	}
	for next := 0; next < len(known); next++ {
		for _, candidate := range query.Candidates {
			if _, labelled := grades[candidate.ID]; !labelled && candidate.Links.SameAs(known[next]) {
				grades[candidate.ID], known = 1, append(known, candidate.Links)
			}
		}
	}
	return grades
}
