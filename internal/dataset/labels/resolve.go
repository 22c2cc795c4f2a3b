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

// IDs returns those that Resolve must know of: the duplicates', and the queries' own if they have no texts.
func (s *Set) IDs() (ids []string) {
	for _, query := range s.Queries {
		if ids = append(ids, query.Duplicates()...); s.IDsAlone {
			ids = append(ids, query.ID)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// Resolve takes the archive's texts by id, for the queries that came as ids alone. It drops what the archive lacks, as
// no arm could find it. A query that loses all its duplicates goes too, as it is not one without a duplicate.
func (s *Set) Resolve(texts map[string]string) error {
	const advice = "check that it is the one that the labels are for"
	if s.IDsAlone {
		first := s.Queries[0].ID
		for i := range s.Queries {
			s.Queries[i].Text = texts[s.Queries[i].ID]
		}
		s.dropQueries(unknownQuery, func(query Query) bool { return query.Text == "" })
		if len(s.Queries) == 0 {
			return fmt.Errorf("the archive has none of the queries' ids, such as %q; %s", first, advice)
		}
	}
	var lost []string
	foundAny := false
	s.dropQueries(unanswerable, func(query Query) bool {
		duplicates := query.Duplicates()
		for _, id := range duplicates {
			if _, known := texts[id]; s.dropIf(!known, unknownDuplicate, id+" of query "+query.ID) {
				lost = append(lost, id)
				delete(query.Grades, id)
			}
		}
		foundAny = foundAny || query.Duplicates() != nil
		return duplicates != nil && query.Duplicates() == nil
	})
	if slices.Sort(lost); lost != nil && !foundAny {
		return fmt.Errorf("the archive has none of the %d labelled duplicates, such as %q; %s",
			len(slices.Compact(lost)), lost[0], advice)
	}
	return nil
}

func (s *Set) dropQueries(reason render.Reason, test func(Query) bool) {
	s.Queries = slices.DeleteFunc(s.Queries, func(query Query) bool { return s.dropIf(test(query), reason, query.ID) })
}

// FillCandidates gives the fixed candidates their texts from an archive's file, and resolves the set against it.
func (s *Set) FillCandidates(ctx context.Context, path string, options Options) error {
	wanted := s.IDs()
	for _, query := range s.Queries {
		for _, candidate := range query.Candidates {
			wanted = append(wanted, candidate.ID)
		}
	}
	slices.Sort(wanted)
	r := reading{options: options, Set: Set{Problems: s.Problems}}
	texts, questions := map[string]string{}, map[string]archive.Question{}
	for q, err := range r.archive(ctx, path) {
		if err != nil && strings.Contains(err.Error(), " --") {
			return fmt.Errorf("%w (such flags are for `match2 import --dry-run`, whose output --archive reads)", err)
		} else if err != nil {
			return err
		}
		if _, isWanted := slices.BinarySearch(wanted, q.ID); isWanted {
			texts[q.ID], questions[q.ID] = r.withBody(q.Title, q.Body), q
		}
	}
	s.Problems = r.Problems
	for i, query := range s.Queries {
		s.Queries[i].Candidates = nil
		for _, c := range query.Candidates {
			if !s.dropIf(texts[c.ID] == "", unknownCandidate, c.ID+" of query "+query.ID) && !query.IsOwn(c.ID) {
				c.Question, c.Answer = texts[c.ID], questions[c.ID].Answer
				c.Wordings = query.WordingsBesides(questions[c.ID].Wordings)
				s.Queries[i].Candidates = append(s.Queries[i].Candidates, c)
			}
		}
	}
	s.dropQueries(noCandidates, func(query Query) bool { return len(query.Candidates) == 0 })
	if len(s.Queries) == 0 {
		return fmt.Errorf("%s has none of the candidates' ids; check that it is the archive that they are from", path)
	}
	return s.Resolve(texts)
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
