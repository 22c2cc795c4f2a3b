package weaviate

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"net/http"

	"github.com/weaviate/weaviate/entities/models"

	"match2/schema"
)

// PageSize is the most objects that one request reads. It is GraphQL's default limit, so that a server's
// QUERY_MAXIMUM_RESULTS is unlikely to be lower.
const PageSize = 100

// Page returns the id and some fields of up to PageSize objects. The argument is GraphQL source, such as a Where.
func (c *Client) Page(ctx context.Context, collection, argument string, fields ...string) (page []Object, err error) {
	arguments := []string{argument, fmt.Sprint("limit: ", PageSize)}
	err = c.Get(ctx, Query{collection, arguments, append([]string{IDField}, fields...)}, &page)
	return page, err
}

// paginate yields pages until one is empty. An error ends the sequence.
func paginate(read func(after string) ([]Object, error)) iter.Seq2[[]Object, error] {
	return func(yield func([]Object, error) bool) {
		for after := ""; ; {
			page, err := read(after)
			if err == nil && len(page) == 0 || !yield(page, err) || err != nil {
				return
			}
			after = page[len(page)-1].ID()
		}
	}
}

// Pages yields some fields of a collection's objects, in the order of their ids. An error ends the sequence.
func (c *Client) Pages(ctx context.Context, collection string, fields ...string) iter.Seq2[[]Object, error] {
	return paginate(func(after string) ([]Object, error) {
		return c.Page(ctx, collection, "after: "+Literal(after), fields...)
	})
}

// Objects yields a collection's objects with at least their texts and booleans. An error ends the sequence.
//
// The REST API needs the right to read every tenant, and GraphQL the right to see every collection. Either will do.
func (c *Client) Objects(ctx context.Context, class *models.Class) iter.Seq2[Object, error] {
	return func(yield func(Object, error) bool) {
		forbidden, fields := false, append(schema.Text.Names(class), schema.Boolean.Names(class)...)
		for page, err := range paginate(func(after string) ([]Object, error) {
			if !forbidden {
				page, err := c.restPage(ctx, class.Class, after)
				if forbidden = errors.Is(err, status(http.StatusForbidden)) && c.tenant != ""; !forbidden {
					return page, err
				}
			}
			return c.Page(ctx, class.Class, "after: "+Literal(after), fields...)
		}) {
			if err != nil {
				yield(nil, err)
				return
			}
			for _, object := range page {
				if !yield(object, nil) {
					return
				}
			}
		}
	}
}

// restPage gives the objects the shape of GraphQL's results.
func (c *Client) restPage(ctx context.Context, collection, after string) (page []Object, _ error) {
	query := fmt.Sprintf("%s&class=%s&limit=%d&after=%s", c.query(), collection, PageSize, after)
	reply, err := get[struct{ Objects []Object }](ctx, c, "/objects"+query)
	for _, stored := range reply.Objects {
		properties, _ := stored["properties"].(map[string]any)
		object := Object{additionalField: map[string]any{"id": stored["id"]}}
		maps.Copy(object, properties)
		page = append(page, object)
	}
	return page, err
}
