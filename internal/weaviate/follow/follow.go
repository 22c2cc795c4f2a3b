// Package follow lets match2 serve follow a collection of a stock Weaviate, whose rerankers send only one property.
//
// Each sweep indexes the questions by that property. A query reads its questions and their answers from Weaviate,
// so the service keeps none of their texts, and never scores one that has been deleted.
package follow

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"sync/atomic"
	"time"

	"github.com/weaviate/weaviate/entities/models"
	"golang.org/x/sync/semaphore"

	"match2/internal/document"
	"match2/internal/sweep"
	"match2/internal/weaviate"
	"match2/internal/weaviate/collection"
	"match2/reranker"
	"match2/schema"
)

const checkTimeout = 5 * time.Second

// Follower is the source of the service's sweep.
type Follower struct {
	client   *weaviate.Client
	name     string
	settings collection.Settings

	index    atomic.Pointer[index] // nil until the collection has been read
	indexing *semaphore.Weighted   // held by the query that reads it
}

// New follows a collection. The settings override any that it has for reranker-match2.
//
// It refuses a collection that cannot be followed. It accepts a Weaviate that does not answer and a collection that
// does not exist yet, because Weaviate does not start before its reranker's service has.
func New(ctx context.Context, client *weaviate.Client, name string, settings collection.Settings) (*Follower, error) {
	f := &Follower{client: client, name: name, settings: settings, indexing: semaphore.NewWeighted(1)}
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	if found, _ := f.Collections(ctx); found != nil && !errors.Is(found[0].Problem, schema.ErrNotYet) {
		return f, found[0].Problem
	}
	return f, nil
}

// Lookup returns the questions, with their answers and wordings, whose first question property is one of the texts.
func (f *Follower) Lookup(ctx context.Context, texts []string) (map[string][]reranker.Document, error) {
	known, err := f.awaitIndex(ctx)
	if known == nil {
		return nil, err
	}
	questions, err := known.layout.QuestionsWithIDs(ctx, f.client, known.idsOf(texts))
	found := map[string][]reranker.Document{}
	for _, question := range questions {
		sent := known.sentText(question)
		found[sent] = append(found[sent], question.Document)
	}
	return found, err
}

// awaitIndex reads the collection if no sweep has, so that a restart changes no score.
// It returns nil if the collection does not exist yet.
func (f *Follower) awaitIndex(ctx context.Context) (*index, error) {
	if known := f.index.Load(); known != nil {
		return known, nil
	}
	if err := f.indexing.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer f.indexing.Release(1)
	if known := f.index.Load(); known != nil {
		return known, nil
	}
	found, err := f.Collections(ctx)
	switch {
	case err != nil:
		return nil, err
	case errors.Is(found[0].Problem, schema.ErrNotYet):
		return nil, nil
	case found[0].Problem != nil:
		return nil, found[0].Problem
	}
	for _, err := range found[0].Pages(ctx, "") {
		if err != nil {
			return nil, err
		}
	}
	return f.index.Load(), nil
}

// Collections implements sweep.Source. It returns one collection, or an error.
func (f *Follower) Collections(ctx context.Context) ([]sweep.Collection, error) {
	server, err := f.client.Server(ctx)
	if err != nil {
		return nil, err
	}
	// Otherwise a hidden collection would pass for a dropped one.
	if err := f.client.CheckSeesAll(ctx); err != nil {
		return nil, err
	}
	all, err := f.client.Collections(ctx)
	if err != nil {
		return nil, err
	}
	layout, problem := f.layout(all)
	if problem != nil {
		f.index.Store(nil)
		return []sweep.Collection{{Name: f.name, Problem: problem}}, nil //nolint:nilerr // It is reported.
	}
	class := all[f.name]
	return []sweep.Collection{{
		Name: f.name, Models: []string{collection.StockModel(server, class)}, Active: []string{""},
		Settings: layout.Written,
		Pages: func(ctx context.Context, _ string) iter.Seq2[[]reranker.Document, error] {
			return f.pages(ctx, class, layout)
		},
	}}, nil
}

func (f *Follower) layout(all weaviate.Collections) (layout collection.Layout, err error) {
	class := all[f.name]
	if class == nil {
		return layout, fmt.Errorf("the collection %s %w; create it, or check --collection", f.name, schema.ErrNotYet)
	}
	if weaviate.IsMultiTenant(class) {
		return layout, fmt.Errorf("%s has tenants, and stock Weaviate does not tell a reranker whose query it is; "+
			"leave out --collection to score without answers, or run bin/weaviate", class.Class)
	}
	if layout, err = f.settings.Over(class, all.Lookup); err != nil {
		return layout, err
	}
	if sent := schema.Property(class, layout.Settings.QuestionProperties[0]); sent.DataType[0] != "text" {
		err = errors.New("the first question property must have the type text, because stock rerankers send no other")
	}
	return layout, err
}

// pages replaces the index once it has read them all.
func (f *Follower) pages(
	ctx context.Context, class *models.Class, layout collection.Layout,
) iter.Seq2[[]reranker.Document, error] {
	readAbsent := func(id string) error { return f.client.ReadAbsent(ctx, class.Class, id) }
	return func(yield func([]reranker.Document, error) bool) {
		next := &index{layout: layout}
		for page, err := range sweep.FromAllShards(class, readAbsent, layout.Questions(ctx, f.client)) {
			var documents []reranker.Document
			for _, question := range page {
				sent := next.sentText(question)
				if split, err := document.Split(sent); err == nil && split.Question != sent {
					question.Document = split // An application has combined it.
				} else if sent != "" {
					next.add(question)
				}
				documents = append(documents, question.Document)
			}
			if !yield(documents, err) || err != nil {
				return
			}
		}
		slices.SortFunc(next.entries, compareEntries)
		f.index.Store(next)
	}
}
