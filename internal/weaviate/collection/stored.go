package collection

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/spf13/cast"

	"match2/internal/document"
	"match2/internal/weaviate"
	"match2/internal/weaviate/duplicates"
	"match2/reranker"
	"match2/schema"
)

var idName = regexp.MustCompile(`(?i)(id|key|number)$`)

// Summary is a stored question without its answers.
type Summary struct {
	ID   string `json:"id"` // Its id in its archive, or its UUID if it has none.
	UUID string `json:"uuid"`
	Text string `json:"question"`
}

func (s *Searcher) useIDs(property string) error {
	if property == "" {
		if schema.Text.Has(schema.Property(s.class, document.IDProperty)) {
			s.idProperty = document.IDProperty
		}
		return nil
	}
	s.idProperty = property
	if err := schema.Identifier.Check(s.class, property); err != nil {
		return fmt.Errorf("--id-property: %w", err)
	}
	return nil
}

// IDAdvice ends the error for an id that names no question.
func (s *Searcher) IDAdvice() string {
	switch {
	case s.idProperty == document.IDProperty && schema.Property(s.class, "idPrefix") != nil:
		return "give the id in the imported archive, with any --id-prefix of the import, or the UUID"
	case s.idProperty != "":
		return "give a value of " + s.idProperty + ", or the UUID"
	}
	advice := "give the UUID, or name the property that holds your ids with --id-property"
	likely := slices.DeleteFunc(schema.Identifier.Names(s.class), func(n string) bool { return !idName.MatchString(n) })
	if len(likely) > 0 {
		advice += ", such as " + strings.Join(likely, " or ")
	}
	return advice
}

func (s *Searcher) summaryFields() []string {
	fields := append(slices.Clone(s.Settings.QuestionProperties), s.idProperty)
	if s.reviewed {
		fields = append(fields, duplicates.MarkProperty)
	}
	return fields
}

func (s *Searcher) summary(question Question) Summary {
	id := cmp.Or(cast.ToString(question.Object[s.idProperty]), question.ID())
	return Summary{ID: id, UUID: question.ID(), Text: question.Document.Question}
}

// restoreIDs reads the ids that GraphQL has turned into null, because its integers have only 32 bits.
func (s *Searcher) restoreIDs(ctx context.Context, objects []weaviate.Object) error {
	isNumber := schema.Number.Has(schema.Property(s.class, s.idProperty))
	for _, object := range objects {
		if isNumber && object[s.idProperty] == nil {
			stored, err := s.client.Properties(ctx, s.class.Class, object.ID())
			if err != nil && !errors.Is(err, weaviate.ErrNotFound) {
				return err
			}
			object[s.idProperty] = stored[s.idProperty]
		}
	}
	return nil
}

// Stored returns the question with this id, else with this UUID, and what is scored for it.
func (s *Searcher) Stored(ctx context.Context, id string) (Summary, reranker.Document, error) {
	found, err := s.find(ctx, []string{id, canonical(id)}, s.fields()...)
	if err != nil {
		return Summary{}, reranker.Document{}, err
	}
	object := found[id]
	if object == nil {
		object = found[canonical(id)]
	}
	if object == nil {
		err = fmt.Errorf("no question in %s has the id %q; %s", s.class.Class, id, s.IDAdvice())
		return Summary{}, reranker.Document{}, err
	}
	questions, err := s.questions(ctx, []weaviate.Object{object})
	if err != nil {
		return Summary{}, reranker.Document{}, err
	}
	return s.summary(questions[0]), questions[0].Document, nil
}

// Lookup returns the questions that the ids name. An id counts before an equal UUID.
func (s *Searcher) Lookup(ctx context.Context, ids []string) (map[string]Summary, error) {
	objects, err := s.find(ctx, ids)
	found := map[string]Summary{}
	for id, object := range objects {
		found[id] = s.summary(s.question(object))
	}
	return found, err
}

func (s *Searcher) find(ctx context.Context, ids []string, extra ...string) (map[string]weaviate.Object, error) {
	fields, wanted, found := append(s.summaryFields(), extra...), map[string]bool{}, map[string]weaviate.Object{}
	for _, id := range ids {
		wanted[id] = true
	}
	for page, err := range s.pagesWith(ctx, ids, fields) {
		if err = cmp.Or(err, s.restoreIDs(ctx, page)); err != nil {
			return nil, fmt.Errorf("looking up the ids: %w", err)
		}
		for _, object := range page {
			if id := object.ID(); wanted[id] && found[id] == nil {
				found[id] = object
			}
			if id := cast.ToString(object[s.idProperty]); wanted[id] && id != "" {
				found[id] = object
			}
		}
	}
	return found, nil
}

// pagesWith yields at least the objects that have these ids. It reads the whole collection where no filter can tell.
func (s *Searcher) pagesWith(ctx context.Context, ids, fields []string) iter.Seq2[[]weaviate.Object, error] {
	return func(yield func([]weaviate.Object, error) bool) {
		for some := range slices.Chunk(ids, weaviate.PageSize/2) {
			operands := append(s.anyOf(s.idProperty, some), s.anyOf("id", some)...)
			page, filtered, err := s.matching(ctx, operands, nil, fields)
			// Ids that are tokenized by word match many objects, and a filter has no cursor.
			if !filtered || len(page) == weaviate.PageSize {
				s.client.Pages(ctx, s.class.Class, fields...)(yield)
				return
			}
			if !yield(page, err) {
				return
			}
		}
	}
}

// canonical writes a UUID as Weaviate does, and leaves any other id alone.
func canonical(id string) string {
	if parsed, err := uuid.Parse(id); err == nil {
		return parsed.String()
	}
	return id
}
