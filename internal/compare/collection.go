package compare

import (
	"context"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"match2/internal/importer"
	"match2/internal/labels"
	"match2/internal/search"
	"match2/internal/weaviateclient"
	"match2/reranker"
)

// Collection finds candidates in Weaviate. Labels may name a question by its id in the archive or by its UUID.
type Collection struct {
	Client     *weaviateclient.Client
	Name       string
	Searcher   *search.Searcher
	Candidates int // for each query
}

// Search returns the first stage's hits, without the query itself.
func (c Collection) Search(ctx context.Context, query labels.Query) ([]labels.Candidate, error) {
	hits, err := c.Searcher.Search(ctx, search.Request{Text: query.Text, Candidates: c.Candidates + 1})
	var candidates []labels.Candidate
	seen := map[string]bool{}
	for _, hit := range hits {
		id := hit.ID
		// Objects that share an id must not earn its label twice.
		if _, labelled := query.Grades[hit.UUID]; labelled || seen[id] {
			id = hit.UUID
		}
		if seen[id] = true; !query.IsOwn(hit.ID) && !query.IsOwn(hit.UUID) {
			candidates = append(candidates, labels.Candidate{ID: id, Candidate: reranker.Candidate{Question: hit.Text, Answer: hit.Answer}})
		}
	}
	return candidates[:min(len(candidates), c.Candidates)], err
}

// Known tells which of the ids name a stored question.
func (c Collection) Known(ctx context.Context, ids []string) (map[string]bool, error) {
	class, err := c.Client.Collection(ctx, c.Name)
	if err != nil {
		return nil, err
	}
	known := map[string]bool{}
	uuids := slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
		parsed, err := uuid.Parse(id)
		return err != nil || parsed.String() != id
	})
	err = c.lookUp(ctx, class.Class, "id", "_additional { id }", uuids, known)
	if property := weaviateclient.Property(class, importer.SourceIDProperty); err == nil && property != nil && slices.Contains(property.DataType, "text") {
		err = c.lookUp(ctx, class.Class, property.Name, "source: "+property.Name, ids, known)
	}
	return known, err
}

func (c Collection) lookUp(ctx context.Context, class, path, field string, ids []string, known map[string]bool) error {
	const batch, limit = 100, 5000 // A property that is tokenized by word matches more ids than were asked for.
	for some := range slices.Chunk(ids, batch) {
		var objects []struct {
			Source     string
			Additional struct{ ID string } `json:"_additional"`
		}
		arguments := fmt.Sprintf("where: {path: [%q], operator: ContainsAny, valueText: %s}, limit: %d", path, weaviateclient.Literal(some), limit)
		if err := c.Client.Get(ctx, weaviateclient.Query{Collection: class, Arguments: []string{arguments}, Fields: []string{field}}, &objects); err != nil {
			return fmt.Errorf("looking up the labelled ids: %w", err)
		}
		for _, object := range objects {
			known[object.Source+object.Additional.ID] = true // Only one of them was selected.
		}
	}
	return nil
}
