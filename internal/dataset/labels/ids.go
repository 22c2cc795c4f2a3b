package labels

import (
	"fmt"
	"iter"
	"maps"
	"slices"

	"match2/internal/dataset/archive"
	"match2/internal/render"
)

var unknownQuery = render.Reason{Code: "unknown_query_id", Message: "a query whose id is not in the archive"}

// QueryIDs returns the ids of the queries.
func (s *Set) QueryIDs() (ids []string) {
	for _, query := range s.Queries {
		ids = append(ids, query.ID)
	}
	return ids
}

// FillQueries gives queries that came as ids alone their texts, by id. One that the archive lacks is left out.
func (s *Set) FillQueries(texts map[string]string) error {
	first := s.Queries[0].ID
	for i := range s.Queries {
		s.Queries[i].Text = texts[s.Queries[i].ID]
	}
	s.Queries = slices.DeleteFunc(s.Queries, func(query Query) bool {
		if query.Text == "" {
			s.Problems.Add(unknownQuery, "%s", query.ID)
		}
		return query.Text == ""
	})
	if len(s.Queries) == 0 {
		return fmt.Errorf("the archive has none of the queries' ids, such as %q; "+
			"check that it is the one that the labels are for, and --id-prefix", first)
	}
	return nil
}

// AddTo yields an archive's questions with the labels that queries of ids alone give them.
func (s *Set) AddTo(questions iter.Seq2[archive.Question, error]) iter.Seq2[archive.Question, error] {
	grades := map[string]map[string]int{}
	for _, query := range s.Queries {
		grades[query.ID] = query.Grades
	}
	return func(yield func(archive.Question, error) bool) {
		for question, err := range questions {
			for _, id := range slices.Sorted(maps.Keys(grades[question.ID])) {
				question.Label(id, grades[question.ID][id] > 0)
			}
			if !yield(question, err) {
				return
			}
		}
	}
}
