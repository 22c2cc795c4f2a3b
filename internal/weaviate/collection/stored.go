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
		fields = append(fields, weaviate.SourceIDProperty)
	}
	if s.reviewed {
		fields = append(fields, duplicates.MarkProperty)
	}
	return fields
}

func (s *Searcher) summary(object weaviate.Object) Summary {
	return Summary{
		ID:   cmp.Or(object.Text(weaviate.SourceIDProperty), object.ID()),
		UUID: object.ID(),
		Text: document.Question(s.settings, asDocument(object)),
	}
}

// Stored returns the question with this id in its archive, else with this UUID, and what is scored for it.
func (s *Searcher) Stored(ctx context.Context, id string) (Summary, reranker.Document, error) {
	canonical := id
	if parsed, err := uuid.Parse(id); err == nil {
		canonical = parsed.String()
	}
	found, err := s.Lookup(ctx, []string{id, canonical})
	var object weaviate.Object
	if stored := cmp.Or(found[id].UUID, found[canonical].UUID); stored != "" {
		object, err = s.client.Read(ctx, s.class.Class, stored)
	}
	if err == nil && object == nil {
		err = fmt.Errorf("no question in %s has the id %q; give its id in the imported archive, or its UUID",
			s.class.Class, id)
	}
	if err == nil && s.settings.Answer.Reference != "" {
		err = s.followBeacons(ctx, []weaviate.Object{object})
	}
	return s.summary(object), s.question(object).Document, err
}

// Lookup returns the questions that the ids name. An id in the archive counts before an equal UUID.
func (s *Searcher) Lookup(ctx context.Context, ids []string) (map[string]Summary, error) {
	wanted, found := map[string]bool{}, map[string]Summary{}
	for _, id := range ids {
		wanted[id] = true
	}
	for page, err := range s.pagesWith(ctx, ids) {
		if err != nil {
			return nil, fmt.Errorf("looking up the ids: %w", err)
		}
		for _, object := range page {
			if id := object.ID(); wanted[id] {
				found[id] = cmp.Or(found[id], s.summary(object))
			}
			if id := object.Text(weaviate.SourceIDProperty); wanted[id] {
				found[id] = s.summary(object)
			}
		}
	}
	return found, nil
}

// pagesWith yields at least the objects that have these ids.
func (s *Searcher) pagesWith(ctx context.Context, ids []string) iter.Seq2[[]weaviate.Object, error] {
	const idsPerFilter = weaviate.PageSize / 2
	fields := s.summaryFields()
	var filters []string
	if s.hasSourceID {
		for some := range slices.Chunk(ids, idsPerFilter) {
			filters = append(filters, weaviate.Where(weaviate.SourceIDProperty, "ContainsAny", some))
		}
	}
	for some := range slices.Chunk(slices.DeleteFunc(slices.Clone(ids), isNoUUID), idsPerFilter) {
		filters = append(filters, weaviate.Where("id", "ContainsAny", some))
	}
	everything := s.client.Pages(ctx, s.class.Class, fields...)
	if s.tenantScoped && len(ids) > 0 {
		return everything // Such a key may not filter.
	}
	return func(yield func([]weaviate.Object, error) bool) {
		for _, filter := range filters {
			var page []weaviate.Object
			err := s.client.Get(ctx, weaviate.Query{
				Collection: s.class.Class,
				Arguments:  []string{filter, fmt.Sprintf("limit: %d", weaviate.PageSize)},
				Fields:     append([]string{weaviate.IDField}, fields...),
			}, &page)
			if len(page) == weaviate.PageSize {
				// Ids that are tokenized by word match many objects, and Weaviate has no cursor for a filter.
				everything(yield)
				return
			}
			if !yield(page, err) || err != nil {
				return
			}
		}
	}
}

func isNoUUID(id string) bool {
	parsed, err := uuid.Parse(id)
	return err != nil || parsed.String() != id
}
