package weaviate

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"match2/internal/render"
)

// Literal returns a string, a number or a list of them as GraphQL source. All text from users must
// enter a query through it. (The official client's builders quote as Go does, which GraphQL refuses
// for control characters.)
func Literal[T string | []string | float64](value T) string {
	var literal strings.Builder
	_ = render.WriteJSON(&literal, value) // JSON's syntax for these is GraphQL's.
	return strings.TrimSpace(literal.String())
}

// Where returns the argument that filters on one text property, or on "id".
func Where[T string | []string](property, operator string, value T) string {
	return fmt.Sprintf("where: {path: %s, operator: %s, valueText: %s}", Literal([]string{property}), operator,
		Literal(value))
}

// Query is a GraphQL Get on one collection. Its parts are GraphQL source.
type Query struct {
	Collection string
	Arguments  []string
	Fields     []string
}

// GraphQL returns what Get sends.
func (c *Client) GraphQL(query Query) string {
	return fmt.Sprintf("{ Get { %s { %s } } }", c.call(query), strings.Join(query.Fields, " "))
}

func (c *Client) call(query Query) string {
	arguments := append([]string(nil), query.Arguments...)
	if c.tenant != "" {
		arguments = append(arguments, "tenant: "+Literal(c.tenant))
	}
	if len(arguments) == 0 {
		return query.Collection
	}
	return query.Collection + "(" + strings.Join(arguments, ", ") + ")"
}

// QueryError is Weaviate's refusal of one query, as opposed to a failure to reach it.
type QueryError struct{ Reason string }

func (e *QueryError) Error() string { return "Weaviate refused the query: " + e.Reason }

// Get runs the query, and decodes its list of objects into objects as JSON.
func (c *Client) Get(ctx context.Context, query Query, objects any) error {
	return c.run(ctx, c.GraphQL(query), "Get", query.Collection, objects)
}

// Count returns the number of objects in a collection.
func (c *Client) Count(ctx context.Context, collection string) (int, error) {
	var groups []struct{ Meta struct{ Count int } }
	source := fmt.Sprintf("{ Aggregate { %s { meta { count } } } }", c.call(Query{Collection: collection}))
	if err := c.run(ctx, source, "Aggregate", collection, &groups); err != nil || len(groups) == 0 {
		return 0, err
	}
	return groups[0].Meta.Count, nil
}

func (c *Client) run(ctx context.Context, source, operation, collection string, result any) error {
	var reply struct {
		Data   map[string]map[string]json.RawMessage
		Errors []struct{ Message string }
	}
	if err := c.rest(ctx, http.MethodPost, "/graphql", map[string]string{"query": source}, &reply); err != nil {
		return err
	}
	if len(reply.Errors) > 0 {
		return &QueryError{render.Line(reply.Errors[0].Message)}
	}
	found, has := reply.Data[operation][collection]
	if !has {
		return fmt.Errorf("%s answered a query on %s with neither data nor an error", c.url, collection)
	}
	return json.Unmarshal(found, result)
}
