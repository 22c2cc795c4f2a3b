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
func PreferAnswered(documents []Document, scores []float64) (sources map[int]int) {
	if !slices.ContainsFunc(documents, func(d Document) bool { return len(d.Links.Originals) > 0 }) {
		return nil
	}
	sources = map[int]int{}
	for i, document := range documents {
		if document.answered() || scores[i] <= 0 {
			continue
		}
		best := -1
		for _, j := range linkedTo(documents, i) {
			if documents[j].answered() && (best < 0 || scores[j] > scores[best]) {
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

// linkedTo follows chains of links, such as from one duplicate through its original to another.
func linkedTo(documents []Document, start int) []int {
	found := []int{start}
	for next := 0; next < len(found); next++ {
		for j := range documents {
			links := documents[j].Links
			if links.SameAs(documents[found[next]].Links) && !links.rejects(documents[start].Links) &&
				!slices.Contains(found, j) {
				found = append(found, j)
			}
		}
	}
	return found
}

func (d Document) answered() bool {
	return slices.ContainsFunc(d.Answers, func(answer string) bool { return !isBlank(answer) })
}
