package demo

import (
	"context"
	"fmt"
	"slices"

	"match2/internal/dataset/archive"
	"match2/internal/render"
	"match2/internal/weaviate"
	"match2/internal/weaviate/collection"
	"match2/internal/weaviate/importer"
)

const (
	exampleCount = 3
	hitsShown    = 5
)

// example is a stored question to search for, with the ids of those it was closed as a duplicate of.
type example struct {
	id, title  string
	duplicates []string
}

// chooseExamples takes the archive's first duplicates, whatever the models make of them, or else its first questions.
func chooseExamples(ctx context.Context, path string) ([]example, error) {
	var linked, plain []example
	stored := map[string]bool{}
	// The import reports bad rows.
	for question, err := range archive.Read(ctx, path, nil, archive.Options{OnBadRow: func(error) {}}) {
		if err != nil {
			return nil, err
		}
		stored[question.ID] = true
		if len(question.Duplicates) > 0 {
			linked = append(linked, example{question.ID, question.Title, question.Duplicates})
		}
		if len(plain) < exampleCount {
			plain = append(plain, example{id: question.ID, title: question.Title})
		}
	}
	linked = slices.DeleteFunc(linked, func(e example) bool {
		return !slices.ContainsFunc(e.duplicates, func(id string) bool { return stored[id] })
	})
	if len(linked) == 0 {
		return plain, nil
	}
	return linked[:min(exampleCount, len(linked))], nil
}

// ShowSearches prints a few hybrid searches, without the rerank and with it.
func (d *Demo) ShowSearches(ctx context.Context) error {
	client, err := weaviate.New(weaviate.Config{URL: d.URL()})
	if err != nil {
		return err
	}
	searcher, err := collection.Open(ctx, client, "Question")
	if err != nil {
		return err
	}
	for _, e := range d.examples {
		request := collection.Request{Text: e.title, Exclude: []string{importer.QuestionUUID(e.id)}, SkipAnswers: true}
		before, err := searcher.Search(ctx, request)
		if err != nil {
			return err
		}
		request.Rerank = &collection.Rerank{TopN: hitsShown}
		after, err := searcher.Search(ctx, request)
		if err != nil {
			return err
		}
		fmt.Fprintf(d.Out, "\n%s\n\n  %s\n", render.Line(e.title), render.Line(searcher.GraphQL(request)))
		d.showHits("Hybrid search", before, e)
		d.showHits("Reranked by Match²", after, e)
	}
	return nil
}

func (d *Demo) showHits(heading string, hits []collection.Hit, e example) {
	fmt.Fprintf(d.Out, "\n  %s\n", heading)
	for i, hit := range hits[:min(hitsShown, len(hits))] {
		mark := ""
		if slices.Contains(e.duplicates, hit.ID) {
			mark = "   <- marked as its duplicate"
		}
		fmt.Fprintf(d.Out, "    %d. %.3f  %s%s\n", i+1, hit.Score, render.Line(hit.Text), mark)
	}
}
