package labels

import (
	"context"
	"slices"

	"match2/internal/dataset/archive"
	"match2/internal/render"
)

// Dumps keep the links to questions that were deleted.
var deadLink = render.Reason{
	Code: "dead_link", Message: "a duplicate link to a question that is not in the dump", Expected: true,
}

// dump makes each question a query, labelled by its duplicate links. Two questions that were closed
// as copies of a third are each other's duplicates too, so it also returns each question's whole group.
func (r *reading) dump(ctx context.Context, path string) (map[string][]string, error) {
	neighbours := map[string][]string{}
	for question, err := range archive.Read(ctx, path, nil, r.archiveOptions()) {
		if err != nil {
			return nil, err
		}
		query := r.query(question.ID, question.ID, r.withBody(question.Title, question.Body))
		for _, id := range question.Duplicates {
			query.Grades[id], r.Labelled = 1, true
			neighbours[id] = append(neighbours[id], question.ID)
			neighbours[question.ID] = append(neighbours[question.ID], id)
		}
	}
	r.dropLinksOutOfDump()
	return connected(neighbours, r.hasQuery), nil
}

// connected returns, for each question, those that exist of the ones that links join it to, and itself.
func connected(neighbours map[string][]string, exists func(id string) bool) map[string][]string {
	groups := map[string][]string{}
	for start := range neighbours {
		if groups[start] != nil {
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
			groups[id] = group
		}
	}
	return groups
}

func (r *reading) hasQuery(key string) bool {
	_, found := r.byKey[key]
	return found
}

// dropLinksOutOfDump comes before the sampling, which would otherwise spend its places on them.
func (r *reading) dropLinksOutOfDump() {
	for i, query := range r.Queries {
		for _, id := range query.Duplicates() {
			if !r.hasQuery(id) {
				r.Problems.Add(deadLink, "%s of query %s", id, query.ID)
				delete(query.Grades, id)
				r.Queries[i].lostALabel = true
			}
		}
	}
}
