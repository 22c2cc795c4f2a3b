package labels

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"match2/internal/dataset/archive"
	"match2/internal/render"
	"match2/reranker"
)

var (
	unknownDuplicate = render.Reason{Code: "unknown_duplicate", Message: "a duplicate whose id is not in the archive"}
	unknownCandidate = render.Reason{Code: "unknown_candidate", Message: "a candidate whose id is not in the archive"}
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
			"check that it is the one that the labels are for, and --id-prefix", len(all), all[0])
	}
	s.Queries = slices.DeleteFunc(s.Queries, func(query Query) bool {
		duplicates := query.Duplicates()
		for _, id := range duplicates {
			if !known[id] {
				s.Problems.Add(unknownDuplicate, "%s of query %s", id, query.ID)
				delete(query.Grades, id)
			}
		}
		lostAll := len(duplicates) > 0 && len(query.Duplicates()) == 0
		if lostAll {
			s.Problems.Add(unanswerable, "%s", query.ID)
		}
		return lostAll
	})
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
	r := reading{options: options}
	known, texts := map[string]bool{}, map[string]Candidate{}
	for question, err := range archive.Read(ctx, path, nil, r.archiveOptions()) {
		if err != nil && strings.Contains(err.Error(), " --") {
			return fmt.Errorf("%w (such flags are those of `match2 import --dry-run`, whose output --archive reads)",
				err)
		} else if err != nil {
			return err
		}
		if known[question.ID] = true; wanted[question.ID] {
			texts[question.ID] = Candidate{
				ID: question.ID, Wordings: question.Wordings,
				Candidate: reranker.Candidate{
					Question: r.withBody(question.Title, question.Body), Answer: question.Answer,
				},
			}
		}
	}
	for _, entry := range r.Problems {
		entry.Message += " in the archive"
		s.Problems = append(s.Problems, entry)
	}

	if s.IDsAlone {
		questions := map[string]string{}
		for id, candidate := range texts {
			questions[id] = candidate.Question
		}
		if err := s.FillQueries(questions); err != nil {
			return err
		}
	}

	var kept []Query
	for _, query := range s.Queries {
		var filled []Candidate
		for _, candidate := range query.Candidates {
			if !known[candidate.ID] {
				s.Problems.Add(unknownCandidate, "%s of query %s", candidate.ID, query.ID)
			} else if !query.IsOwn(candidate.ID) {
				candidate = texts[candidate.ID]
				candidate.Wordings = query.WordingsBesides(candidate.Wordings)
				filled = append(filled, candidate)
			}
		}
		if query.Candidates = filled; len(filled) == 0 {
			s.Problems.Add(noCandidates, "%s", query.ID)
		} else {
			kept = append(kept, query)
		}
	}
	if s.Queries = kept; len(kept) == 0 {
		return fmt.Errorf("%s has none of the candidates' ids; check that it is the archive that they are from", path)
	}
	return s.KeepKnown(known)
}

// IsOwn reports whether an archived question is the query itself. One that is labelled as its
// duplicate is not: queries and archives may be numbered apart.
func (q Query) IsOwn(id string) bool { return id == q.ID && q.Grades[id] == 0 }
