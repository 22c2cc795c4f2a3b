// Package collection reads a Weaviate collection from outside, with the texts that the module would score.
//
// A Layout says where the questions and answers lie, and walks through all of them. A Searcher finds some of them,
// by their ids or by a hybrid search and a rerank.
package collection

import (
	"context"
	"fmt"
	"iter"

	"match2/internal/weaviate"
)

const pageSize = 100

// Pages yields a collection's objects in the order of their ids. An error ends the sequence.
func Pages(ctx context.Context, client *weaviate.Client, collection string, fields ...string) iter.Seq2[[]Object, error] {
	return func(yield func([]Object, error) bool) {
		query := weaviate.Query{Collection: collection, Fields: append([]string{idField}, fields...)}
		for after := ""; ; {
			var page []Object
			query.Arguments = []string{"after: " + weaviate.Literal(after), fmt.Sprintf("limit: %d", pageSize)}
			if err := client.Get(ctx, query, &page); err != nil {
				yield(nil, err)
				return
			}
			if len(page) == 0 || !yield(page, nil) {
				return
			}
			after = page[len(page)-1].ID()
		}
	}
}
