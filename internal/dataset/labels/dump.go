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
	r.findGroups(r.hasQuery)
	// This comes before the sampling, which would otherwise spend its places on such queries.
	for i, query := range r.Queries {
		for _, id := range query.Duplicates() {
			if r.dropIf(!r.hasQuery(id), deadLink, id+" of query "+query.ID) {
				delete(query.Grades, id)
				r.Queries[i].lostALabel = true
			}
		}
	}
	return nil
}

// findGroups joins the questions that exist by their labels, as two copies of a third are each other's duplicates too.
func (r *reading) findGroups(exists func(id string) bool) {
	neighbours := map[string][]string{}
	for _, query := range r.Queries {
		for _, id := range query.Duplicates() {
			neighbours[id] = append(neighbours[id], query.ID)
			neighbours[query.ID] = append(neighbours[query.ID], id)
		}
	}
	for start := range neighbours {
		if r.groups[start] != nil {
			continue
		}
		group, seen := []string{start}, map[string]bool{start: true}
		for i := 0; i < len(group); i++ {
			for _, id := range neighbours[group[i]] {
				if !seen[id] {
					group, seen[id] = append(group, id), true
				}
			}
		}
		group = slices.DeleteFunc(group, func(id string) bool { return !exists(id) })
		for id := range seen {
			r.groups[id] = group
		}
	}
}

func (r *reading) hasQuery(key string) bool {
	_, found := r.byKey[key]
	return found
}
