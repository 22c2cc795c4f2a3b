package collection

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/google/uuid"

	"match2/internal/document"
	"match2/internal/weaviate"
	"match2/reranker"
	"match2/schema"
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
	var own, originals, operands []string
	for _, hit := range hits {
		if links := hit.Document.Links; !hit.Document.Answered() {
			own, originals = append(own, links.ID), append(originals, links.Originals...)
		}
	}
	find := func(property string, ids []string) {
		if len(ids) > 0 && (property == "id" || schema.IDs.Has(schema.Property(s.class, property))) {
			operands = append(operands, clause(property, "ContainsAny", "valueText", weaviate.Literal(ids)))
		}
	}
	find(document.LinksProperty, own)
	find(document.OriginalsProperty, own)
	find(document.IDProperty, originals)
	find("id", slices.DeleteFunc(originals, func(id string) bool { return uuid.Validate(id) != nil }))
	if operands == nil || s.tenantScoped {
		return nil, nil
	}
	where := "where: " + joined("And", append(slices.Clip(s.filters), joined("Or", operands...))...)
	objects, err := s.client.Page(ctx, s.class.Class, where, slices.Concat(s.summaryFields(), s.shown, s.fields())...)
	if _, refused := errors.AsType[*weaviate.QueryError](err); refused {
		return nil, nil // Weaviate filters no property without an index.
	}
	if err = cmp.Or(err, s.restoreIDs(ctx, objects)); err != nil {
		return nil, err
	}
	return s.questions(ctx, objects)
}
