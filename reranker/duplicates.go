package reranker

import (
	"math"
	"slices"
)

// Links says which other questions a document is known to repeat.
type Links struct {
	ID        string
	Originals []string // the IDs of the questions that it repeats
	Rejected  []string // those that a person has found to be different, whatever Originals says
}

// SameAs says whether either question is known to repeat the other.
func (l Links) SameAs(other Links) bool {
	return (slices.Contains(l.Originals, other.ID) || slices.Contains(other.Originals, l.ID)) && !l.rejects(other)
}

func (l Links) rejects(other Links) bool {
	return slices.Contains(l.Rejected, other.ID) || slices.Contains(other.Rejected, l.ID)
}

// PreferAnswered changes the documents' scores so that none without an answer hides a known duplicate that has one.
// The best such duplicate takes its score, and it comes right after that duplicate.
//
// The result maps the index of each document that took a score to the index of the one that gave it.
func PreferAnswered(documents []Document, scores []float64) map[int]int {
	sources, groups := map[int]int{}, groupsOf(documents)
	for i, document := range documents {
		if document.Answered() || scores[i] <= 0 {
			continue
		}
		best := -1
		for _, j := range *groups[i] {
			other := &documents[j]
			if (best < 0 || scores[j] > scores[best]) && other.Answered() && !other.Links.rejects(document.Links) {
				best = j
			}
		}
		if best >= 0 && scores[best] <= scores[i] {
			scores[best], sources[best] = scores[i], i
			scores[i] = math.Nextafter(scores[i], 0)
		}
	}
	return sources
}

// groupsOf gives each document the indexes of those that a chain of links joins it to.
func groupsOf(documents []Document) []*[]int {
	groups, indexOf := make([]*[]int, len(documents)), map[string]int{}
	for i, document := range documents {
		groups[i], indexOf[document.Links.ID] = &[]int{i}, i
	}
	for i, document := range documents {
		for _, id := range document.Links.Originals {
			j, present := indexOf[id]
			if !present || groups[i] == groups[j] || document.Links.rejects(documents[j].Links) {
				continue
			}
			for _, member := range *groups[i] {
				groups[member], *groups[j] = groups[j], append(*groups[j], member)
			}
		}
	}
	return groups
}

// Answered says that the document has an answer that is not blank.
func (d Document) Answered() bool {
	return slices.ContainsFunc(d.Answers, func(answer string) bool { return !isBlank(answer) })
}
