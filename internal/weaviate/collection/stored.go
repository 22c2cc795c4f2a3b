package collection

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/google/uuid"

	"match2/internal/document"
	"match2/internal/weaviate"
	"match2/internal/weaviate/duplicates"
	"match2/internal/weaviate/importer"
	"match2/reranker"
)

// Summary is a stored question without its answers.
type Summary struct {
	ID   string `json:"id"` // Its id in its archive, or its UUID if it has none.
	UUID string `json:"uuid"`
	Text string `json:"question"`
}

func (s *Searcher) summaryFields() []string {
	fields := slices.Clone(s.settings.QuestionProperties)
	if s.hasSourceID {
		fields = append(fields, importer.SourceIDProperty)
	}
	if s.reviewed {
		fields = append(fields, duplicates.MarkProperty)
	}
	return fields
}

func (s *Searcher) summary(object Object) Summary {
	return Summary{
		ID:   cmp.Or(object.text(importer.SourceIDProperty), object.ID()),
		UUID: object.ID(),
		Text: document.Question(s.settings, object.asDocument()),
	}
}

// Stored returns the question with this id in its archive, else with this UUID, and what is scored for it.
func (s *Searcher) Stored(ctx context.Context, id string) (Summary, reranker.Document, error) {
	canonical := id
	if parsed, err := uuid.Parse(id); err == nil {
		canonical = parsed.String()
	}
	uuids, err := s.uuidsOf(ctx, []string{id, canonical})
	if err != nil {
		return Summary{}, reranker.Document{}, err
	}
	var object Object
	if found := cmp.Or(uuids[id], uuids[canonical]); found != "" {
		object, err = readObject(ctx, s.client, s.class.Class, found)
	}
	if err == nil && object == nil {
		err = fmt.Errorf("no question in %s has the id %q; give its id in the imported archive, or its UUID", s.class.Class, id)
	}
	if err == nil && s.settings.Answer.Reference != "" {
		err = s.followBeacons(ctx, []Object{object})
	}
	return s.summary(object), s.question(object).Document, err
}

// Known tells which of the ids name a stored question, by its id in its archive or by its UUID.
func (s *Searcher) Known(ctx context.Context, ids []string) (map[string]bool, error) {
	uuids, err := s.uuidsOf(ctx, ids)
	known := map[string]bool{}
	for id := range uuids {
		known[id] = true
	}
	return known, err
}

// Texts returns the texts of the questions that the ids name, as Known takes them.
func (s *Searcher) Texts(ctx context.Context, ids []string) (map[string]string, error) {
	uuids, err := s.uuidsOf(ctx, ids)
	if err != nil {
		return nil, err
	}
	texts := map[string]string{}
	for id, found := range uuids {
		object, err := readObject(ctx, s.client, s.class.Class, found)
		if err != nil {
			return nil, err
		}
		texts[id] = s.summary(object).Text
	}
	return texts, nil
}

// uuidsOf leaves out the ids that name no question. An id in the archive counts before an equal UUID.
func (s *Searcher) uuidsOf(ctx context.Context, ids []string) (map[string]string, error) {
	wanted, uuids := map[string]bool{}, map[string]string{}
	for _, id := range ids {
		wanted[id] = true
	}
	for page, err := range s.pagesWith(ctx, ids) {
		if err != nil {
			return nil, fmt.Errorf("looking up the ids: %w", err)
		}
		for _, object := range page {
			if id := object.ID(); wanted[id] {
				uuids[id] = cmp.Or(uuids[id], id)
			}
			if id := object.text(importer.SourceIDProperty); wanted[id] {
				uuids[id] = object.ID()
			}
		}
	}
	return uuids, nil
}

// pagesWith yields at least the objects that have these ids: a property that is tokenized by word matches more,
// and a key that may not filter reads its whole tenant.
func (s *Searcher) pagesWith(ctx context.Context, ids []string) iter.Seq2[[]Object, error] {
	var fields, filters []string
	if s.hasSourceID {
		fields = []string{importer.SourceIDProperty}
		for some := range slices.Chunk(ids, pageSize) {
			filters = append(filters, weaviate.Where(importer.SourceIDProperty, "ContainsAny", some))
		}
	}
	if s.confined && len(ids) > 0 {
		return Pages(ctx, s.client, s.class.Class, fields...)
	}
	for some := range slices.Chunk(slices.DeleteFunc(slices.Clone(ids), isNoUUID), pageSize) {
		filters = append(filters, weaviate.Where("id", "ContainsAny", some))
	}
	return func(yield func([]Object, error) bool) {
		for _, filter := range filters {
			var page []Object
			query := weaviate.Query{Collection: s.class.Class, Arguments: []string{filter, "limit: 5000"}, Fields: append(fields, idField)}
			if err := s.client.Get(ctx, query, &page); !yield(page, err) || err != nil {
				return
			}
		}
	}
}

func isNoUUID(id string) bool {
	parsed, err := uuid.Parse(id)
	return err != nil || parsed.String() != id
}
