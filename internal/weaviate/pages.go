package weaviate

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"github.com/weaviate/weaviate/entities/models"
)

// PageSize is the most objects that one request reads. It is GraphQL's default limit, so that a server's
// QUERY_MAXIMUM_RESULTS is unlikely to be lower.
const PageSize = 100

// pageReader returns the objects whose ids follow the given one.
type pageReader func(after string) ([]Object, error)

// paginate yields pages until one is empty. An error ends the sequence.
func paginate(read pageReader) iter.Seq2[[]Object, error] {
	return func(yield func([]Object, error) bool) {
		for after := ""; ; {
			page, err := read(after)
			if err != nil {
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

// Pages yields some fields of a collection's objects, in the order of their ids. An error ends the sequence.
func (c *Client) Pages(ctx context.Context, collection string, fields ...string) iter.Seq2[[]Object, error] {
	return paginate(c.graphQLPages(ctx, collection, fields))
}

// Objects yields a collection's objects with at least their texts and booleans. An error ends the sequence.
//
// The REST API needs the right to read every tenant, and GraphQL the right to see every collection. Either will do.
func (c *Client) Objects(ctx context.Context, class *models.Class) iter.Seq2[Object, error] {
	return func(yield func(Object, error) bool) {
		read := c.restPages(ctx, class.Class)
		pages := paginate(func(after string) ([]Object, error) {
			page, err := read(after)
			if errors.Is(err, errForbidden) && c.tenant != "" {
				read = c.graphQLPages(ctx, class.Class, plainFields(class))
				return read(after)
			}
			return page, err
		})
		for page, err := range pages {
			if err != nil {
				yield(nil, err)
			}
			for _, object := range page {
				if !yield(object, nil) {
					return
				}
			}
		}
	}
}

func (c *Client) graphQLPages(ctx context.Context, collection string, fields []string) pageReader {
	return func(after string) (page []Object, err error) {
		err = c.Get(ctx, Query{
			Collection: collection,
			Arguments:  []string{"after: " + Literal(after), fmt.Sprintf("limit: %d", PageSize)},
			Fields:     append([]string{IDField}, fields...),
		}, &page)
		return page, err
	}
}

func (c *Client) restPages(ctx context.Context, collection string) pageReader {
	return func(after string) (page []Object, err error) {
		var reply struct{ Objects []storedObject }
		query := c.query(url.Values{"class": {collection}, "limit": {strconv.Itoa(PageSize)}, "after": {after}})
		err = c.rest(ctx, http.MethodGet, "/objects"+query, nil, &reply)
		for _, object := range reply.Objects {
			page = append(page, object.asResult())
		}
		return page, err
	}
}

func plainFields(class *models.Class) (fields []string) {
	for _, property := range class.Properties {
		if slices.Contains([]string{"text", "text[]", "boolean"}, property.DataType[0]) {
			fields = append(fields, property.Name)
		}
	}
	return fields
}
