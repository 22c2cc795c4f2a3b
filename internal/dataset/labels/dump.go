package labels

import (
	"context"
	"slices"

	"match2/internal/render"
)

// Dumps keep the links to questions that were deleted.
var deadLink = render.Reason{
	Code: "dead_link", Message: "a duplicate link to a question that is not in the dump", Expected: true,
}

// dump makes each question a query, labelled by its duplicate links.
func (r *reading) dump(ctx context.Context, path string) error {
	for question, err := range r.archive(ctx, path) {
		if err != nil {
			return err
		}
		query := r.query(question.ID, question.ID, r.withBody(question.Title, question.Body))
		for _, id := range question.Duplicates {
			query.Grades[id], r.Labelled = 1, true
		}
	}
	r.noteLinks()
	// This comes before the sampling, which would otherwise spend its places on such queries.
	for i, query := range r.Queries {
		for _, id := range query.Duplicates() {
			if r.dropIf(!r.hasQuery(id), deadLink, id+" of query "+query.ID) {
				delete(query.Grades, id)
				r.Queries[i].lostALabel, r.deleted[id] = true, true
			}
		}
	}
	return nil
}

func (r *reading) noteLinks() {
	for _, query := range r.Queries {
		for _, id := range query.Duplicates() {
			r.links[id], r.links[query.ID] = append(r.links[id], query.ID), append(r.links[query.ID], id)
		}
	}
}

// labelCopies follows the links from a query, as two copies of a third are each other's duplicates too.
func (r *reading) labelCopies(query Query) {
	seen := map[string]bool{query.ID: true}
	for next := slices.Clone(r.links[query.ID]); len(next) > 0; next = next[1:] {
		if id := next[0]; !seen[id] {
			seen[id], next = true, append(next, r.links[id]...)
			if _, labelled := query.Grades[id]; !labelled && !r.deleted[id] {
				query.Grades[id] = 1
			}
		}
	}
}

func (r *reading) hasQuery(key string) bool {
	_, found := r.byKey[key]
	return found
}
