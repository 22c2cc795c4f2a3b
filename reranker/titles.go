package reranker

import (
	"slices"
	"strings"
)

// IsTitle says that a query has one line, and so no body.
func IsTitle(query string) bool { return !strings.Contains(strings.TrimSpace(query), "\n") }

// ScoredFor returns the documents as they are scored for a query, so that none matches by a subject such as "Help".
//
// A query with a body is not compared with a Title alone. And a Title that several different questions have
// cannot say which of them is meant, so its score is divided among them.
func ScoredFor(query string, documents []Document) []Document {
	documents = slices.Clone(documents)
	byTitle, groups := map[string][]int{}, groupsOf(documents)
	for i := range documents {
		if !IsTitle(query) {
			documents[i].Title = ""
		} else if title := foldWording(documents[i].Title); title != "" {
			byTitle[title] = append(byTitle[title], i)
		}
	}
	for _, indices := range byTitle {
		for _, i := range indices {
			for _, j := range indices {
				if groups[i] != groups[j] && documents[i].Question != documents[j].Question {
					documents[i].namesakes++
				}
			}
		}
	}
	return documents
}
