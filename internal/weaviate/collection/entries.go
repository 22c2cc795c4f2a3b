package collection

import (
	"cmp"
	"context"
	"slices"

	"match2/internal/render"
	"match2/internal/weaviate"
	"match2/internal/weaviate/duplicates"
	"match2/schema"
)

const answerStartLength = 200

// Entry is a stored question, with what a person needs to judge it and what is known of its duplicates.
type Entry struct {
	Summary
	Link, AnswerStart string
	Wordings          int

	IsDuplicate bool     // A person has confirmed that.
	IsLinked    bool     // It is known to repeat another question.
	Rejected    []string // The ids of questions that it does not repeat.
}

// All returns every stored question, by UUID.
func (s *Searcher) All(ctx context.Context) (entries []Entry, _ error) {
	texts := slices.DeleteFunc(slices.Clone(linkProperties), func(name string) bool {
		return !schema.Text.Has(schema.Property(s.class, name))
	})
	for page, err := range s.Questions(ctx, s.client, append(texts, s.summaryFields()...)...) {
		if err != nil {
			return nil, err
		}
		for _, question := range page {
			entries = append(entries, s.entry(question))
		}
	}
	return entries, nil
}

func (s *Searcher) entry(question Question) Entry {
	entry := Entry{
		Summary: s.summary(question), Wordings: len(question.Document.Wordings),
		IsDuplicate: s.isDuplicate(question.Object),
		IsLinked:    len(question.Document.Links.Originals) > 0,
		Rejected:    question.Document.Links.Rejected,
	}
	if answers := question.Document.Answers; len(answers) > 0 {
		entry.AnswerStart = render.Shorten(answers[0], answerStartLength)
	}
	for _, name := range linkProperties {
		entry.Link = cmp.Or(entry.Link, question.Text(name))
	}
	return entry
}

func (s *Searcher) isDuplicate(object weaviate.Object) bool {
	return s.reviewed && object[duplicates.MarkProperty] == true
}

// Duplicates returns the collection as one that decisions are stored in.
func (s *Searcher) Duplicates() duplicates.Collection {
	stored := duplicates.Collection{Client: s.client, Class: s.class}
	if s.Settings.AnswerWhere != nil {
		stored.Unanswered = s.unanswered
	}
	return stored
}

func (s *Searcher) unanswered(ctx context.Context) (map[string]bool, error) {
	entries, err := s.All(ctx)
	uuids := map[string]bool{}
	for _, entry := range entries {
		uuids[entry.UUID] = entry.AnswerStart == ""
	}
	return uuids, err
}
