package search

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/google/uuid"

	"match2/internal/weaviate"
	"match2/internal/weaviate/importer"
	"match2/internal/weaviate/scan"
)

const pageSize = 100

// Stored returns the question with this id in its archive, else with this UUID.
func (s *Searcher) Stored(ctx context.Context, id string) (Question, error) {
	if s.hasSourceID {
		questions, err := s.page(ctx, weaviate.Where(importer.SourceIDProperty, "Equal", id))
		if err != nil {
			return Question{}, err
		}
		for _, question := range questions {
			if question.ID == id { // A sourceId that is tokenized by word also matches other ids.
				return question, nil
			}
		}
	}
	if parsed, err := uuid.Parse(id); err == nil {
		questions, err := s.page(ctx, weaviate.Where("id", "Equal", parsed.String()))
		if err != nil {
			return Question{}, err
		}
		if len(questions) > 0 {
			return questions[0], nil
		}
	}
	return Question{}, fmt.Errorf("no question in %s has the id %q; give its id in the imported archive, or its UUID", s.collection, id)
}

// Known tells which of the ids name a stored question, by its id in its archive or by its UUID.
func (s *Searcher) Known(ctx context.Context, ids []string) (map[string]bool, error) {
	known := map[string]bool{}
	uuids := slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
		parsed, err := uuid.Parse(id)
		return err != nil || parsed.String() != id
	})
	err := s.lookUp(ctx, "id", "_additional { id }", uuids, known)
	if err == nil && s.hasSourceID {
		err = s.lookUp(ctx, importer.SourceIDProperty, importer.SourceIDProperty, ids, known)
	}
	return known, err
}

func (s *Searcher) lookUp(ctx context.Context, path, field string, ids []string, known map[string]bool) error {
	for some := range slices.Chunk(ids, pageSize) {
		// A property that is tokenized by word matches more ids than were asked for.
		arguments := []string{weaviate.Where(path, "ContainsAny", some), "limit: 5000"}
		var objects []object
		if err := s.client.Get(ctx, weaviate.Query{Collection: s.collection, Arguments: arguments, Fields: []string{field}}, &objects); err != nil {
			return fmt.Errorf("looking up the ids: %w", err)
		}
		for _, found := range objects {
			known[s.question(found).ID] = true
		}
	}
	return nil
}

// All yields every stored question, by UUID. An error ends the sequence.
func (s *Searcher) All(ctx context.Context) iter.Seq2[Question, error] {
	return func(yield func(Question, error) bool) {
		for page, err := range scan.Pages(ctx, s.client, s.collection, s.questionFields()...) {
			if err != nil {
				yield(Question{}, err)
				return
			}
			for _, found := range page {
				if !yield(s.question(object(found)), nil) {
					return
				}
			}
		}
	}
}

func (s *Searcher) page(ctx context.Context, argument string) ([]Question, error) {
	var objects []object
	err := s.client.Get(ctx, weaviate.Query{
		Collection: s.collection,
		Arguments:  []string{argument, fmt.Sprintf("limit: %d", pageSize)},
		Fields:     append(s.questionFields(), "_additional { id }"),
	}, &objects)
	if err != nil {
		return nil, err
	}
	questions := make([]Question, len(objects))
	for i, found := range objects {
		questions[i] = s.question(found)
	}
	return questions, nil
}
