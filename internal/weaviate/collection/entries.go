package collection

import (
	"cmp"
	"context"
	"slices"

	"match2/internal/document"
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
	IsLinked    bool     // Its archive says so.
	Rejected    []string // The ids of questions that it does not repeat.
}

// All returns every stored question, by UUID.
func (s *Searcher) All(ctx context.Context) (entries []Entry, _ error) {
	texts := slices.DeleteFunc(append(slices.Clone(linkProperties), duplicates.LinksProperty), func(name string) bool {
		return weaviate.Property(s.class, name) == nil || schema.CheckText(s.class, name) != nil
	})
	extra := slices.Concat(texts, s.summaryFields())
	if s.reviewed {
		extra = append(extra, duplicates.RejectedProperty)
	}
	for page, err := range s.Questions(ctx, s.client, extra...) {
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
		Summary: s.summary(question.Object), Wordings: len(question.Document.Wordings),
		IsDuplicate: s.isDuplicate(question.Object),
		IsLinked:    len(document.Strings(question.Object[duplicates.LinksProperty])) > 0,
		Rejected:    document.Strings(question.Object[duplicates.RejectedProperty]),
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

// HideDuplicates leaves the confirmed duplicates out of every search. Call it before any.
func (s *Searcher) HideDuplicates() {
	// For a key that may not filter, they are dropped from the hits.
	if s.hidesDuplicates = true; s.reviewed && !s.tenantScoped {
		s.filters = append(s.filters, `{path: ["`+duplicates.MarkProperty+`"], operator: NotEqual, valueBoolean: true}`)
	}
}

// Duplicates returns the collection as one that decisions are stored in.
func (s *Searcher) Duplicates() duplicates.Collection {
	return duplicates.Collection{Client: s.client, Class: s.class}
}
