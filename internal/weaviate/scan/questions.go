package scan

import (
	"context"
	"iter"
	"slices"

	"github.com/weaviate/weaviate/entities/models"

	"match2/internal/document"
	"match2/internal/weaviate"
	"match2/reranker"
)

// Question is a stored object, with what would be scored for it.
type Question struct {
	Object
	Document reranker.Document
}

// Tenants returns those whose questions and answers can both be read.
func (l Layout) Tenants(ctx context.Context, client *weaviate.Client) (weaviate.Tenants, error) {
	return Tenants(ctx, client, l.class, l.answers...)
}

// Questions yields the collection's questions page by page, with the extra properties too. An error ends the sequence.
func (l Layout) Questions(ctx context.Context, client *weaviate.Client, extra ...string) iter.Seq2[[]Question, error] {
	fields := slices.Concat(l.settings.QuestionProperties, extra)
	switch path := l.settings.Answer; {
	case path.Reference == "":
		fields = append(fields, path.Property)
	case !l.needsBeacons():
		fields = append(fields, Reference(path.Reference, l.answers[0].Class, l.answerFields(l.answers[0])...))
	}
	return func(yield func([]Question, error) bool) {
		for page, err := range Pages(ctx, client, l.class.Class, fields...) {
			if err == nil && l.needsBeacons() {
				err = l.followBeacons(ctx, client, page)
			}
			if err != nil {
				yield(nil, err)
				return
			}
			questions := make([]Question, len(page))
			for i, object := range page {
				questions[i] = l.question(object)
			}
			if !yield(questions, nil) {
				return
			}
		}
	}
}

func (l Layout) answerFields(class *models.Class) []string {
	if weaviate.Property(class, l.settings.AnswerOrderBy) == nil {
		return []string{l.settings.Answer.Property}
	}
	return []string{l.settings.Answer.Property, l.settings.AnswerOrderBy}
}

func (l Layout) question(object Object) Question {
	var linked []document.Object
	for _, answer := range object.Linked(l.settings.Answer.Reference) {
		linked = append(linked, document.Object{ID: answer.ID(), Properties: answer})
	}
	built, _ := document.Build(l.settings, document.Object{ID: object.ID(), Properties: object}, linked)
	return Question{object, built}
}
