package labels

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"match2/reranker"
)

// Query is a new question.
type Query struct {
	ID   string
	Text string
	// Grades holds the labelled ids: above 0 for a duplicate. Any other id counts as no duplicate.
	Grades map[string]int
	// Candidates are fixed by the file, or nil if a search must find them. Only pairs come with texts.
	Candidates []Candidate

	lostALabel bool // so it cannot pass for a query without a duplicate
}

// Candidate is an archived question with its id.
type Candidate struct {
	ID string `json:"id"`
	reranker.Candidate
	// Answers, if there are any, are all tried in the place of Answer, and the best score counts.
	Answers []string `json:"-"`
	// Wordings are the other ways in which it was asked.
	Wordings []string `json:"-"`
	// These are as in reranker.Document.
	Title string         `json:"-"`
	Links reranker.Links `json:"-"`
}

// Document returns what is scored for the candidate.
func (c Candidate) Document() reranker.Document {
	document := reranker.Document{
		Question: c.Question, Title: c.Title, Answers: c.Answers, Wordings: c.Wordings, Links: c.Links,
	}
	if len(c.Answers) == 0 {
		document.Answers = []string{c.Answer}
	}
	return document
}

// WordingsBesides leaves the query itself out of an archived question's wordings, where it would make its
// own test easy. Of the two texts, only one may have a body after its title.
func (q Query) WordingsBesides(wordings []string) []string {
	fold := func(text string) string {
		return strings.ToLower(strings.Join(strings.Fields(norm.NFC.String(text)), " "))
	}
	title := func(text string) string {
		line, _, _ := strings.Cut(text, "\n")
		return fold(line)
	}
	return slices.DeleteFunc(slices.Clone(wordings), func(wording string) bool {
		return fold(wording) == fold(q.Text) || fold(wording) == title(q.Text) || title(wording) == fold(q.Text)
	})
}

// Duplicates returns the ids of the query's duplicates, sorted.
func (q Query) Duplicates() (ids []string) {
	for id, grade := range q.Grades {
		if grade > 0 {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}

// IsOwn reports whether an archived question is the query itself. One that is labelled as its
// duplicate is not: queries and archives may be numbered apart.
func (q Query) IsOwn(id string) bool { return id == q.ID && q.Grades[id] == 0 }

// ParseGrade reads a label: 0 for no, and 1 or a higher whole number for yes.
func ParseGrade(cell string) (int, error) {
	switch strings.ToLower(cell) {
	case "true", "t", "yes", "y", "x", "duplicate", "click", "clicked", "accepted":
		return 1, nil
	case "false", "f", "no", "n", "not duplicate", "not_duplicate", "rejected":
		return 0, nil
	}
	number, err := strconv.ParseFloat(strings.Replace(norm.NFKC.String(cell), ",", ".", 1), 64)
	if isGrade := err == nil && number == math.Trunc(number) && math.Abs(number) < 1000; !isGrade {
		return 0, fmt.Errorf("the label is %.40q; write 1, true or yes, or else 0, false or no", cell)
	}
	return max(int(number), 0), nil
}
