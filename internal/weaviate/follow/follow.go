// Package follow lets match2 serve follow a collection of a stock Weaviate, whose rerankers send only one property.
package follow

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"iter"
	"reflect"
	"slices"
	"sync/atomic"
	"time"

	"github.com/weaviate/weaviate/entities/models"

	"match2/internal/document"
	"match2/internal/sweep"
	"match2/internal/weaviate"
	"match2/internal/weaviate/collection"
	"match2/reranker"
	"match2/schema"
)

const (
	// maxSharedAnswers bounds what scoring a text costs if many questions have it.
	maxSharedAnswers = 3
	// entryBytes is about what a question takes in two tables, the last and the next, besides its texts.
	entryBytes   = 400
	checkTimeout = 5 * time.Second
)

// table holds each question under the hash of the text that Weaviate sends for it.
type table map[[sha256.Size]byte]*reranker.Document

// Follower is the source of the service's sweep, and keeps the questions of the last complete one in memory.
type Follower struct {
	Client     *weaviate.Client
	Collection string
	// Settings go over any that the collection has for reranker-match2.
	Settings collection.Settings
	// OnSize is told about how many bytes of memory the questions take, as that changes.
	OnSize func(bytes uint64)

	questions atomic.Pointer[table]
	bytes     uint64
}

// Lookup returns the question, with its answers and wordings, whose first question property is exactly this text.
func (f *Follower) Lookup(text string) (reranker.Document, bool) {
	if known := f.known(sha256.Sum256([]byte(text))); known != nil {
		return *known, true
	}
	return reranker.Document{}, false
}

func (f *Follower) known(key [sha256.Size]byte) *reranker.Document {
	if questions := f.questions.Load(); questions != nil {
		return (*questions)[key]
	}
	return nil
}

// Check refuses a collection that cannot be followed. It accepts a Weaviate that does not answer and a collection that
// does not exist yet, because Weaviate does not start before its reranker's service has.
func (f *Follower) Check(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	if found, _ := f.Collections(ctx); found != nil && !errors.Is(found[0].Problem, schema.ErrNotYet) {
		return found[0].Problem
	}
	return nil
}

// Collections implements sweep.Source. It returns one collection, or an error.
func (f *Follower) Collections(ctx context.Context) ([]sweep.Collection, error) {
	server, err := f.Client.Server(ctx)
	if err == nil {
		err = collection.CheckSeesAll(ctx, f.Client) // Or a hidden collection would pass for a dropped one.
	}
	var all weaviate.Collections
	if err == nil {
		all, err = f.Client.Collections(ctx)
	}
	if err != nil {
		return nil, err
	}
	layout, problem := f.layout(all)
	if problem != nil {
		f.questions.Store(nil)
		return []sweep.Collection{{Name: f.Collection, Problem: problem}}, nil //nolint:nilerr // It is reported.
	}
	class := all[f.Collection]
	return []sweep.Collection{{
		Name: f.Collection, Models: []string{collection.StockModel(server, class)}, Active: []string{""},
		Settings: f.settingsOf(class),
		Pages: func(ctx context.Context, _ string) iter.Seq2[[]reranker.Document, error] {
			return f.pages(ctx, class, layout)
		},
	}}, nil
}

func (f *Follower) settingsOf(class *models.Class) collection.Settings {
	return collection.SettingsIn(class, schema.ModuleName).With(f.Settings)
}

func (f *Follower) layout(all weaviate.Collections) (layout collection.Layout, err error) {
	class := all[f.Collection]
	if class == nil {
		return layout, fmt.Errorf("the collection %s %w; create it, or check --collection", f.Collection,
			schema.ErrNotYet)
	}
	if weaviate.IsMultiTenant(class) {
		return layout, fmt.Errorf("%s has tenants, and stock Weaviate does not tell a reranker whose query it is; "+
			"leave out --collection to score without answers, or run bin/weaviate", class.Class)
	}
	settings := f.settingsOf(class)
	if err := settings.Complete(class); err != nil {
		return layout, err
	}
	if layout, err = settings.Layout(class, all.Lookup); err != nil {
		return layout, err
	}
	return layout, checkSent(weaviate.Property(class, layout.Settings().QuestionProperties[0]))
}

func checkSent(property *models.Property) error {
	if !slices.Equal(property.DataType, []string{"text"}) {
		return errors.New("the first question property must have the type text, because stock rerankers send no other")
	}
	return nil
}

func (f *Follower) pages(
	ctx context.Context, class *models.Class, layout collection.Layout,
) iter.Seq2[[]reranker.Document, error] {
	readAbsent := func(id string) error { return f.Client.ReadAbsent(ctx, class.Class, id) }
	return func(yield func([]reranker.Document, error) bool) {
		next, bytes := table{}, uint64(0)
		for page, err := range sweep.FromAllShards(class, readAbsent, layout.Questions(ctx, f.Client)) {
			var documents []reranker.Document
			for _, question := range page {
				sent, own := question.Text(layout.Settings().QuestionProperties[0]), question.Document
				if split, err := document.Split(sent); err == nil && split.Question != sent {
					own = split // An application has combined it.
				} else if sent != "" {
					bytes += f.add(next, sent, own)
				}
				documents = append(documents, own)
			}
			if bytes > f.bytes {
				f.resize(bytes)
			}
			if !yield(documents, err) || err != nil {
				return
			}
		}
		f.questions.Store(&next)
		f.resize(bytes)
	}
}

func (f *Follower) resize(bytes uint64) {
	if f.bytes = bytes; f.OnSize != nil {
		f.OnSize(bytes)
	}
}

// add returns the bytes that the table has gained.
func (f *Follower) add(next table, sent string, own reranker.Document) (bytes uint64) {
	key := sha256.Sum256([]byte(sent))
	if twin := next[key]; twin != nil {
		next[key] = new(merged(*twin, own, sent))
		return 0
	}
	// The last table's copy is reused, so that the texts are in memory once.
	if next[key] = f.known(key); !reflect.DeepEqual(next[key], &own) {
		next[key] = &own
	}
	for _, text := range slices.Concat([]string{own.Question}, own.Answers, own.Wordings) {
		bytes += uint64(len(text))
	}
	return bytes + entryBytes
}

// merged stands for questions that a stock reranker cannot tell apart. The best of their first answers counts.
func merged(first, second reranker.Document, sent string) reranker.Document {
	if first.Question != second.Question {
		first.Question = sent // Their other properties differ.
	}
	first.Answers = union(first.Answers, second.Answers, maxSharedAnswers)
	first.Wordings = union(first.Wordings, second.Wordings, reranker.MaxWordings)
	return first
}

func union(texts, more []string, limit int) []string {
	for _, text := range more {
		if len(texts) < limit && !slices.Contains(texts, text) {
			texts = append(slices.Clip(texts), text)
		}
	}
	return texts
}
