package scan

import (
	"context"
	"errors"
	"iter"
	"slices"
	"strings"

	"github.com/weaviate/weaviate/entities/models"

	"match2/internal/document"
	"match2/internal/weaviateclient"
	"match2/reranker"
)

// Question is a stored object, with what would be scored for it.
type Question struct {
	Object
	Document reranker.Document
}

// Questions yields the collection's questions page by page, with the extra properties too. An error ends the sequence.
func (l Layout) Questions(ctx context.Context, client *weaviateclient.Client, extra ...string) iter.Seq2[[]Question, error] {
	fields := slices.Concat(l.settings.QuestionProperties, []string{l.answerField()}, extra)
	return func(yield func([]Question, error) bool) {
		for page, err := range Pages(ctx, client, l.class.Class, fields...) {
			questions := make([]Question, len(page))
			for i := 0; err == nil && i < len(page); i++ {
				questions[i], err = l.question(ctx, client, page[i])
			}
			if !yield(questions, err) || err != nil {
				return
			}
		}
	}
}

func (l Layout) answerField() string {
	path := l.settings.Answer
	if path.Reference == "" {
		return path.Property
	}
	var selections []string
	for _, class := range l.answers {
		fields := []string{path.Property}
		if weaviateclient.Property(class, l.settings.AnswerOrderBy) != nil {
			fields = append(fields, l.settings.AnswerOrderBy)
		}
		selections = append(selections, On(class.Class, fields...))
	}
	return Reference(path.Reference, selections...)
}

func (l Layout) question(ctx context.Context, client *weaviateclient.Client, object Object) (Question, error) {
	var linked []document.Object
	for _, answer := range object.Linked(l.settings.Answer.Reference) {
		linked = append(linked, document.Object{ID: answer.ID(), Properties: answer})
	}
	// GraphQL groups a reference's objects by collection. Only the stored beacons have the order that the module sees.
	if len(l.answers) > 1 && len(linked) > 1 {
		stored, err := client.Object(ctx, l.class.Class, object.ID())
		if err != nil && !errors.Is(err, weaviateclient.ErrNotFound) {
			return Question{}, err
		}
		order := linkedIDs(stored, l.settings.Answer.Reference)
		slices.SortStableFunc(linked, func(a, b document.Object) int { return slices.Index(order, a.ID) - slices.Index(order, b.ID) })
	}
	built, _ := document.Build(l.settings, document.Object{ID: object.ID(), Properties: object}, linked)
	return Question{object, built}, nil
}

func linkedIDs(stored *models.Object, reference string) (ids []string) {
	properties, _ := stored.Properties.(map[string]any)
	links, _ := properties[reference].([]any)
	for _, link := range links {
		fields, _ := link.(map[string]any)
		beacon, _ := fields["beacon"].(string)
		ids = append(ids, strings.ToLower(beacon[strings.LastIndex(beacon, "/")+1:]))
	}
	return ids
}
