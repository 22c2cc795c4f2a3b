package search

import (
	"context"
	"fmt"
	"iter"

	"github.com/google/uuid"

	"match2/internal/importer"
	"match2/internal/weaviateclient"
)

const pageSize = 100

// Stored returns the question with this id in its archive, else with this UUID.
func (s *Searcher) Stored(ctx context.Context, id string) (Question, error) {
	if s.hasSourceID {
		questions, err := s.page(ctx, where(importer.SourceIDProperty, "Equal", id))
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
		questions, err := s.page(ctx, where("id", "Equal", parsed.String()))
		if err != nil {
			return Question{}, err
		}
		if len(questions) > 0 {
			return questions[0], nil
		}
	}
	return Question{}, fmt.Errorf("no question in %s has the id %q; give its id in the imported archive, or its UUID", s.collection, id)
}

func where[T string | []string](property, operator string, value T) string {
	return fmt.Sprintf(`where: {path: %s, operator: %s, valueText: %s}`,
		weaviateclient.Literal([]string{property}), operator, weaviateclient.Literal(value))
}

// Count returns the number of stored questions.
func (s *Searcher) Count(ctx context.Context) (int, error) { return s.client.Count(ctx, s.collection) }

// All yields every stored question, by UUID. An error ends the sequence.
func (s *Searcher) All(ctx context.Context) iter.Seq2[Question, error] {
	return func(yield func(Question, error) bool) {
		for after := ""; ; {
			questions, err := s.page(ctx, "after: "+weaviateclient.Literal(after))
			if err != nil {
				yield(Question{}, err)
			}
			if len(questions) == 0 {
				return
			}
			for _, question := range questions {
				if !yield(question, nil) {
					return
				}
				after = question.UUID
			}
		}
	}
}

func (s *Searcher) page(ctx context.Context, argument string) ([]Question, error) {
	var objects []object
	err := s.client.Get(ctx, weaviateclient.Query{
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
