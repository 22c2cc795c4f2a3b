package labels

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"match2/internal/dataset/archive"
	"match2/internal/render"
)

var (
	unknownDuplicate = render.Reason{Code: "unknown_duplicate", Message: "a duplicate whose id is not in the archive"}
	unknownCandidate = render.Reason{Code: "unknown_candidate", Message: "a candidate whose id is not in the archive"}
	unknownQuery     = render.Reason{Code: "unknown_query_id", Message: "a query whose id is not in the archive"}
	unanswerable     = render.Reason{
		Code: "no_known_duplicate", Message: "a query none of whose duplicates is in the archive",
	}
	noCandidates = render.Reason{
		Code: "no_candidates", Message: "a query with no usable id in its column of candidates",
	}
)

// HasCandidates reports whether the file fixes the candidates, so that no search is needed.
func (s *Set) HasCandidates() bool {
	return slices.ContainsFunc(s.Queries, func(query Query) bool { return len(query.Candidates) > 0 })
}

// DuplicateIDs returns the ids of all the queries' duplicates, sorted.
func (s *Set) DuplicateIDs() (ids []string) {
	for _, query := range s.Queries {
		ids = append(ids, query.Duplicates()...)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// KeepKnown drops the duplicates that the archive lacks: no arm could find them. A query that loses
// all of them goes too, as it is not one without a duplicate.
func (s *Set) KeepKnown(known map[string]bool) error {
	all := s.DuplicateIDs()
	if len(all) > 0 && !slices.ContainsFunc(all, func(id string) bool { return known[id] }) {
		return fmt.Errorf("the archive has none of the %d labelled duplicates, such as %q; "+
			"check that it is the one that the labels are for", len(all), all[0])
	}
	s.Queries = slices.DeleteFunc(s.Queries, func(query Query) bool {
		duplicates := query.Duplicates()
		for _, id := range duplicates {
			if s.dropIf(!known[id], unknownDuplicate, id+" of query "+query.ID) {
				delete(query.Grades, id)
			}
		}
		return s.dropIf(duplicates != nil && query.Duplicates() == nil, unanswerable, query.ID)
	})
	return nil
}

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
	s.Queries = slices.DeleteFunc(s.Queries, func(q Query) bool { return s.dropIf(q.Text == "", unknownQuery, q.ID) })
	if len(s.Queries) == 0 {
		return fmt.Errorf("the archive has none of the queries' ids, such as %q; "+
			"check that it is the one that the labels are for", first)
	}
	return nil
}

// FillCandidates gives the fixed candidates their texts from an archive's file.
func (s *Set) FillCandidates(ctx context.Context, path string, options Options) error {
	wanted := map[string]bool{}
	for _, query := range s.Queries {
		wanted[query.ID] = wanted[query.ID] || s.IDsAlone
		for _, candidate := range query.Candidates {
			wanted[candidate.ID] = true
		}
	}
	r := reading{options: options, Set: Set{Problems: s.Problems}}
	known, texts, candidates := map[string]bool{}, map[string]string{}, map[string]archive.Question{}
	for q, err := range r.archive(ctx, path) {
		if err != nil && strings.Contains(err.Error(), " --") {
			return fmt.Errorf("%w (such flags are for `match2 import --dry-run`, whose output --archive reads)", err)
		} else if err != nil {
			return err
		}
		if known[q.ID] = true; wanted[q.ID] {
			texts[q.ID], candidates[q.ID] = r.withBody(q.Title, q.Body), q
		}
	}
	if s.Problems = r.Problems; s.IDsAlone {
		if err := s.FillQueries(texts); err != nil {
			return err
		}
	}
	for i, query := range s.Queries {
		s.Queries[i].Candidates = slices.DeleteFunc(query.Candidates, func(c Candidate) bool {
			return s.dropIf(!known[c.ID], unknownCandidate, c.ID+" of query "+query.ID) || query.IsOwn(c.ID)
		})
		for j := range s.Queries[i].Candidates {
			c := &s.Queries[i].Candidates[j]
			c.Question, c.Answer = texts[c.ID], candidates[c.ID].Answer
			c.Wordings = query.WordingsBesides(candidates[c.ID].Wordings)
		}
	}
	s.Queries = slices.DeleteFunc(s.Queries, func(q Query) bool {
		return s.dropIf(len(q.Candidates) == 0, noCandidates, q.ID)
	})
	if len(s.Queries) == 0 {
		return fmt.Errorf("%s has none of the candidates' ids; check that it is the archive that they are from", path)
	}
	return s.KeepKnown(known)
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
