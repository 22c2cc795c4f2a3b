package collection

import (
	"cmp"
	"context"
	"slices"

	"match2/internal/document"
	"match2/reranker"
)

// AddAnswered puts before each reranked hit without an answer a known duplicate that has one, with the same score.
// The rerank does that only among its candidates, which lack a question in other words or one that is marked.
func (s *Searcher) AddAnswered(ctx context.Context, hits []Hit, exclude []string) ([]Hit, error) {
	linked, err := s.linkedTo(ctx, hits)
	if err != nil {
		return nil, err
	}
	all := slices.Clone(hits)
	for _, question := range linked {
		isListed := func(hit Hit) bool { return hit.UUID == question.ID() }
		if !slices.ContainsFunc(hits, isListed) && !slices.Contains(exclude, question.ID()) {
			all = append(all, s.hit(question, ""))
		}
	}
	documents, scores := make([]reranker.Document, len(all)), make([]float64, len(all))
	for i, hit := range all {
		documents[i], scores[i] = hit.Document, hit.Score
	}
	for i, source := range reranker.PreferAnswered(documents, scores) {
		all[i].Score, all[i].Model, all[source].Score = scores[i], all[source].Model, scores[source]
	}
	all = slices.DeleteFunc(all, func(hit Hit) bool { return hit.Model == "" }) // It took no score.
	slices.SortStableFunc(all, func(a, b Hit) int { return cmp.Compare(b.Score, a.Score) })
	return all, nil
}

// linkedTo returns the questions that meet the search's conditions, and may be linked with a hit that has no answer.
func (s *Searcher) linkedTo(ctx context.Context, hits []Hit) ([]Question, error) {
	var own, originals []string
	for _, hit := range hits {
		if links := hit.Document.Links; !hit.Document.Answered() {
			own, originals = append(own, links.ID), append(originals, links.Originals...)
		}
	}
	operands := slices.Concat(s.anyOf(document.LinksProperty, own), s.anyOf(document.OriginalsProperty, own),
		s.anyOf(document.IDProperty, originals), s.anyOf("id", originals))
	objects, _, err := s.matching(ctx, operands, s.filters, slices.Concat(s.summaryFields(), s.shown, s.fields()))
	if err = cmp.Or(err, s.restoreIDs(ctx, objects)); err != nil {
		return nil, err
	}
	return s.questions(ctx, objects)
}
