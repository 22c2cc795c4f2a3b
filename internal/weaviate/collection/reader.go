// Package collection reads a Weaviate collection from outside, with the texts that the module would score.
//
// A Layout says where the questions and answers are, and walks through all of them. A Searcher finds some of them,
// by their ids or by a hybrid search and a rerank.
package collection

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"sync"

	"github.com/go-openapi/strfmt"
	"github.com/weaviate/weaviate/entities/models"
	"github.com/weaviate/weaviate/entities/multi"

	"match2/internal/document"
	"match2/internal/weaviate"
)

// Question is a stored object, with what would be scored for it.
type Question struct {
	weaviate.Object
	document.Built
}

// Questions yields the collection's questions page by page, with the extra properties too. An error ends the sequence.
func (l Layout) Questions(ctx context.Context, client *weaviate.Client, extra ...string) iter.Seq2[[]Question, error] {
	return func(yield func([]Question, error) bool) {
		r, err := l.reader(ctx, client)
		if err != nil {
			yield(nil, err)
			return
		}
		for page, err := range client.Pages(ctx, l.class.Class, append(r.fields(), extra...)...) {
			var questions []Question
			if err == nil {
				questions, err = r.questions(ctx, page)
			}
			if !yield(questions, err) || err != nil {
				return
			}
		}
	}
}

// QuestionsWithIDs returns the questions that have these UUIDs, in the order of their ids.
func (l Layout) QuestionsWithIDs(ctx context.Context, client *weaviate.Client, ids []string) ([]Question, error) {
	r := reader{Layout: l, client: client}
	var objects []weaviate.Object
	for some := range slices.Chunk(ids, weaviate.PageSize) {
		page, err := client.Page(ctx, l.class.Class, weaviate.Where("id", "ContainsAny", some), r.fields()...)
		if err != nil {
			return nil, err
		}
		objects = append(objects, page...)
	}
	slices.SortFunc(objects, func(a, b weaviate.Object) int { return cmp.Compare(a.ID(), b.ID()) })
	return r.questions(ctx, objects)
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
	for _, class := range append([]*models.Class{l.class}, l.Answers...) {
		if !weaviate.IsMultiTenant(class) || client.CheckMayReadAllTenants(ctx, class.Class) == nil {
			continue
		}
		r.tenantScoped = true
		if err := client.CheckMayRead(ctx, class.Class); err != nil {
			return r, err
		}
	}
	return r, nil
}

// needsBeacons says whether GraphQL cannot follow the reference as the module does. It groups the objects of several
// collections by collection, fails on a link from a tenant to a collection without tenants, and is closed to some keys.
func (r reader) needsBeacons() bool {
	if len(r.Answers) != 1 {
		return len(r.Answers) > 1
	}
	return r.tenantScoped || weaviate.IsMultiTenant(r.class) != weaviate.IsMultiTenant(r.Answers[0])
}

// fields returns what a query must select for questions.
func (r reader) fields() []string {
	builder := document.Builder{Settings: r.Settings}
	fields := builder.Properties(r.class)
	if len(r.Answers) == 0 || r.needsBeacons() {
		return fields
	}
	return append(fields,
		weaviate.Reference(r.Settings.Answer.Reference, r.Answers[0].Class, builder.AnswerProperties()...))
}

// questions gives the results of a query that selected fields the answers that the module would choose.
func (r reader) questions(ctx context.Context, objects []weaviate.Object) (questions []Question, _ error) {
	if r.needsBeacons() {
		return r.followBeacons(ctx, objects)
	}
	for _, object := range objects {
		questions = append(questions, r.question(object))
	}
	return questions, nil
}

// question knows only the answers that came with the object.
func (r reader) question(object weaviate.Object) Question {
	var linked []document.Object
	for _, answer := range object.Linked(r.Settings.Answer.Reference) {
		linked = append(linked, asDocument(answer))
	}
	return Question{object, document.Builder{Settings: r.Settings}.Build(asDocument(object), linked)}
}

// followBeacons costs a request for each question, and for each answer that is read.
func (r reader) followBeacons(ctx context.Context, objects []weaviate.Object) (questions []Question, _ error) {
	ids, reference := make([]multi.Identifier, len(objects)), r.Settings.Answer.Reference
	for i, object := range objects {
		ids[i] = multi.Identifier{ClassName: r.class.Class, ID: object.ID()}
	}
	stored, err := r.read(ctx, ids)
	if err != nil {
		return nil, err
	}
	linking := make([]document.Object, len(objects))
	for i, object := range objects {
		var beacons models.MultipleRef
		for _, link := range weaviate.Object(stored[ids[i]].Properties).List(reference) {
			beacons = append(beacons, &models.SingleRef{Beacon: strfmt.URI(link.Text("beacon"))})
		}
		object[reference], linking[i] = beacons, asDocument(object)
	}
	all, err := document.Builder{Settings: r.Settings}.Follow(ctx, linking, r.Answers, r.read)
	for i, built := range all {
		questions = append(questions, Question{objects[i], built})
	}
	return questions, err
}

// read implements document.ReadFunc.
func (r reader) read(ctx context.Context, ids []multi.Identifier) (map[multi.Identifier]document.Object, error) {
	objects, mutex := map[multi.Identifier]document.Object{}, sync.Mutex{}
	return objects, weaviate.ForEach(ctx, ids, func(ctx context.Context, _ int, id multi.Identifier) error {
		client := r.client
		isShared := func(c *models.Class) bool { return c.Class == id.ClassName && !weaviate.IsMultiTenant(c) }
		if slices.ContainsFunc(r.Answers, isShared) {
			client = client.AsTenant("")
		}
		properties, err := client.Properties(ctx, id.ClassName, id.ID)
		if errors.Is(err, weaviate.ErrNotFound) {
			return nil
		} else if err != nil {
			return fmt.Errorf("reading the answers: %w", err)
		}
		mutex.Lock()
		defer mutex.Unlock()
		objects[id] = document.Object{ID: id.ID, Properties: properties}
		return nil
	})
}

func asDocument(object weaviate.Object) document.Object {
	return document.Object{ID: object.ID(), Properties: object}
}
