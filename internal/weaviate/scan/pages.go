// Package scan reads a whole collection through Weaviate's API, and its questions as the module would score them.
package scan

import (
	"context"
	"fmt"
	"iter"
	"strings"

	"match2/internal/weaviate"
)

const (
	pageSize = 100
	idField  = "_additional { id }"
)

// Object is a GraphQL result. What it lacks reads as empty.
type Object map[string]any

// ID returns the object's UUID.
func (o Object) ID() string {
	additional, _ := o["_additional"].(map[string]any)
	id, _ := additional["id"].(string)
	return id
}

// Linked returns the objects that a selected reference leads to.
func (o Object) Linked(reference string) (linked []Object) {
	items, _ := o[reference].([]any)
	for _, item := range items {
		// A link into nothing, or into a collection that was not selected, arrives without fields.
		if fields, _ := item.(map[string]any); Object(fields).ID() != "" {
			linked = append(linked, fields)
		}
	}
	return linked
}

// Reference selects the id and some fields of the objects that a reference has in one collection.
func Reference(name, collection string, fields ...string) string {
	return fmt.Sprintf("%s { ... on %s { %s %s } }", name, collection, idField, strings.Join(fields, " "))
}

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
