// Package collection reads a Weaviate collection from outside, with the texts that the module would score.
//
// A Layout says where the questions and answers are, and walks through all of them. A Searcher finds some of them,
// by their ids or by a hybrid search and a rerank.
package collection

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/weaviate/weaviate/entities/models"

	"match2/internal/document"
	"match2/internal/weaviate"
	"match2/reranker"
)

// Question is a stored object, with what would be scored for it.
type Question struct {
	weaviate.Object
	Document  reranker.Document
	answerIDs []string
}

// Tenants returns those whose questions and answers can both be read.
func (l Layout) Tenants(ctx context.Context, client *weaviate.Client) (TenantList, error) {
	return Tenants(ctx, client, l.class, l.answers...)
}

// Questions yields the collection's questions page by page, with the extra properties too. An error ends the sequence.
func (l Layout) Questions(ctx context.Context, client *weaviate.Client, extra ...string) iter.Seq2[[]Question, error] {
	return func(yield func([]Question, error) bool) {
		r, err := l.reader(ctx, client)
		if err != nil {
			yield(nil, err)
			return
		}
		fields := slices.Concat(l.settings.QuestionProperties, extra, r.scoredFields())
		for page, err := range client.Pages(ctx, l.class.Class, fields...) {
			if err == nil {
				err = r.addAnswers(ctx, page)
			}
			if err != nil {
				yield(nil, err)
				return
			}
			questions := make([]Question, len(page))
			for i, object := range page {
				questions[i] = r.question(object)
			}
			if !yield(questions, nil) {
				return
			}
		}
	}
}

// QuestionsWithIDs returns the questions that have these UUIDs, in the order of their ids.
func (l Layout) QuestionsWithIDs(ctx context.Context, client *weaviate.Client, ids []string) ([]Question, error) {
	r := reader{Layout: l, client: client}
	var questions []Question
	for some := range slices.Chunk(ids, weaviate.PageSize) {
		var page []weaviate.Object
		err := client.Get(ctx, weaviate.Query{
			Collection: l.class.Class,
			Arguments:  []string{weaviate.Where("id", "ContainsAny", some), fmt.Sprint("limit: ", len(some))},
			Fields:     slices.Concat([]string{weaviate.IDField}, l.settings.QuestionProperties, r.scoredFields()),
		}, &page)
		if err == nil {
			err = r.addAnswers(ctx, page)
		}
		if err != nil {
			return nil, err
		}
		for _, object := range page {
			questions = append(questions, r.question(object))
		}
	}
	slices.SortFunc(questions, func(a, b Question) int { return cmp.Compare(a.ID(), b.ID()) })
	return questions, nil
}

// reader reads questions with their answers, in one tenant.
type reader struct {
	Layout
	client *weaviate.Client
	// tenantScoped is set for a key that may read only some tenants.
	// Weaviate lets it neither filter nor select a reference.
	tenantScoped bool
}

func (l Layout) reader(ctx context.Context, client *weaviate.Client) (reader, error) {
	r := reader{Layout: l, client: client}
	for _, class := range append([]*models.Class{l.class}, l.answers...) {
		if !weaviate.IsMultiTenant(class) || checkMayRead(ctx, client.AsTenant(absentName), class) == nil {
			continue
		}
		r.tenantScoped = true
		if err := checkMayRead(ctx, client, class); err != nil {
			return r, fmt.Errorf("a check for read_data on %s failed: %w", class.Class, err)
		}
	}
	return r, nil
}

// clientFor allows for tenants whose questions link to answers that all share.
func (r reader) clientFor(class *models.Class) *weaviate.Client {
	if weaviate.IsMultiTenant(class) {
		return r.client
	}
	return r.client.AsTenant("")
}

// scoredFields returns what a query must select for a Document, besides the question's properties.
func (r reader) scoredFields() []string {
	if r.settings.Wordings == "" {
		return r.answerFields()
	}
	return append(r.answerFields(), r.settings.Wordings)
}

func (r reader) answerFields() []string {
	switch path := r.settings.Answer; {
	case path.Property == "" || r.needsBeacons():
		return nil
	case path.Reference == "":
		return []string{path.Property}
	default:
		return []string{weaviate.Reference(path.Reference, r.answers[0].Class, path.Property, r.settings.AnswerOrderBy)}
	}
}

// question has the answers that the module would choose.
func (r reader) question(object weaviate.Object) Question {
	var linked []document.Object
	for _, answer := range object.Linked(r.settings.Answer.Reference) {
		linked = append(linked, asDocument(answer))
	}
	built, answerIDs := document.Build(r.settings, asDocument(object), linked)
	return Question{object, built, answerIDs}
}

func asDocument(object weaviate.Object) document.Object {
	return document.Object{ID: object.ID(), Properties: object}
}
