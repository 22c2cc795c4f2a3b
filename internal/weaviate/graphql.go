package weaviate

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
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

// QueryError is Weaviate's refusal of one query, as opposed to a failure to reach it.
type QueryError struct{ Reason string }

func (e *QueryError) Error() string { return "Weaviate refused the query: " + e.Reason }

// Get runs the query, and decodes its list of objects into objects as JSON.
func (c *Client) Get(ctx context.Context, query Query, objects any) error {
	call, arguments := query.Collection, slices.Clip(query.Arguments)
	if c.tenant != "" {
		arguments = append(arguments, "tenant: "+Literal(c.tenant))
	}
	if len(arguments) > 0 {
		call += "(" + strings.Join(arguments, ", ") + ")"
	}
	source := fmt.Sprintf("{ Get { %s { %s } } }", call, strings.Join(query.Fields, " "))
	var reply struct {
		Data   struct{ Get map[string]json.RawMessage }
		Errors []struct{ Message string }
	}
	if err := c.rest(ctx, http.MethodPost, "/graphql", map[string]string{"query": source}, &reply); err != nil {
		return err
	}
	if len(reply.Errors) > 0 {
		return &QueryError{render.Line(reply.Errors[0].Message)}
	}
	found, has := reply.Data.Get[query.Collection]
	if !has {
		return fmt.Errorf("%s answered a query on %s with neither data nor an error", c.url, query.Collection)
	}
	return json.Unmarshal(found, objects)
}
