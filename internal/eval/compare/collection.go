package compare

import (
	"context"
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
	ids := set.DuplicateIDs()
	if set.IDsAlone {
		ids = append(ids, set.QueryIDs()...)
	}
	stored, err := c.Searcher.Lookup(ctx, ids)
	texts, known := map[string]string{}, map[string]bool{}
	for id, question := range stored {
		texts[id], known[id] = question.Text, true
	}
	if err == nil && set.IDsAlone {
		err = set.FillQueries(texts)
	}
	if err != nil {
		return err
	}
	return set.KeepKnown(known)
}

// Search returns the first stage's hits, without the query itself.
func (c Collection) Search(ctx context.Context, query labels.Query) ([]labels.Candidate, error) {
	request := collection.Request{Text: query.Text, Candidates: c.Candidates + 1}
	hits, err := c.Searcher.Search(ctx, request)
	// A query that is a known wording would find its duplicate by its own words.
	hasQuery := func(hit collection.Hit) bool { return len(query.WordingsBesides(hit.Wordings)) < len(hit.Wordings) }
	if slices.ContainsFunc(hits, hasQuery) {
		request.SkipWordings = true
		hits, err = c.Searcher.Search(ctx, request)
	}
	var candidates []labels.Candidate
	seen := map[string]bool{}
	for _, hit := range hits {
		id := hit.ID
		// Objects that share an id must not earn its label twice.
		if _, labelled := query.Grades[hit.UUID]; labelled || seen[id] {
			id = hit.UUID
		}
		// An application filters a confirmed duplicate out, so it counts only where the labels name it.
		_, labelled := query.Grades[id]
		if seen[id] = true; (labelled || !hit.IsDuplicate) && !query.IsOwn(hit.ID) && !query.IsOwn(hit.UUID) {
			candidates = append(candidates, labels.Candidate{
				ID: id, Candidate: reranker.Candidate{Question: hit.Text, Answer: hit.Answer}, Answers: hit.Answers,
				Wordings: query.WordingsBesides(hit.Wordings),
			})
		}
	}
	return candidates[:min(len(candidates), c.Candidates)], err
}
