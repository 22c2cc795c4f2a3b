package module

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/google/uuid"
	"github.com/tailor-platform/graphql"
	"github.com/tailor-platform/graphql/language/ast"
	"github.com/weaviate/weaviate/usecases/modulecomponents/additional/rank"
	"google.golang.org/grpc/metadata"

	"match2/internal/serving/exposure"
	"match2/module/hook"
	"match2/schema"
)

const (
	maxExcluded = 1000
	maxQueryID  = 128

	keyHeader     = "X-Match2-Key"
	queryIDHeader = "X-Match2-Query-Id"
)

// arguments are those of rerank, which argumentTypes describes. Nil means not given.
type arguments struct {
	Query      *string
	Property   string
	Properties schema.StringList
	Model      string
	TopN       *int
	MinScore   *float64
	Exclude    schema.StringList

	ExperimentKey, QueryID string

	written  *graphQLArguments // nil over gRPC
	optedOut bool              // of experiments
}

// argumentsOf reads rerank's arguments from GraphQL or gRPC, and from the request's headers.
func argumentsOf(ctx context.Context, given any) (a arguments, err error) {
	var values map[string]any
	switch given := given.(type) {
	case graphQLArguments:
		a.written, values = &given, given.values(hook.Variables(ctx))
	case *rank.Params:
		if values, err = valuesOfGRPC(given); err != nil {
			return a, err
		}
	default:
		return a, errors.New("the collection names a second reranker; update its moduleConfig to name one")
	}
	text, err := json.Marshal(values)
	if err == nil {
		err = json.Unmarshal(text, &a)
	}
	if err != nil {
		return a, fmt.Errorf("cannot read the arguments: %w", err)
	}
	choice := header(ctx, exposure.OptOutHeader)
	if a.optedOut = strings.EqualFold(choice, exposure.OptOut); choice != "" && !a.optedOut {
		return a, fmt.Errorf("the header %s is %q; it must be %q, or left out",
			exposure.OptOutHeader, choice, exposure.OptOut)
	}
	// Arguments come first, because a shared client may send the same headers for all its users.
	a.ExperimentKey = cmp.Or(strings.TrimSpace(a.ExperimentKey), header(ctx, keyHeader))
	a.QueryID = cmp.Or(strings.TrimSpace(a.QueryID), header(ctx, queryIDHeader), uuid.NewString())
	return a, a.check()
}

// header reads an HTTP header, which Weaviate puts in the context under its name, or else gRPC metadata.
func header(ctx context.Context, name string) string {
	values, _ := ctx.Value(name).([]string)
	if len(values) == 0 {
		values = metadata.ValueFromIncomingContext(ctx, name)
	}
	return strings.TrimSpace(cmp.Or(values...))
}

// graphQLArguments are kept as written until the request's variables are known.
type graphQLArguments []*ast.Argument

func (written graphQLArguments) values(variables map[string]any) map[string]any {
	values := map[string]any{}
	for _, argument := range written {
		values[argument.Name.Value] = valueOf(argument.Value, variables)
	}
	return values
}

func valueOf(value ast.Value, variables map[string]any) any {
	switch value := value.(type) {
	case *ast.Variable:
		return variables[value.Name.Value]
	case *ast.IntValue, *ast.FloatValue:
		return json.Number(value.GetValue().(string))
	case *ast.ListValue:
		items := make([]any, len(value.Values))
		for i, item := range value.Values {
			items[i] = valueOf(item, variables)
		}
		return items
	default:
		return value.GetValue()
	}
}

// valuesOfGRPC reads the arguments that follow the property's name, as in "title.topN=3&minScore=0.5".
// gRPC's rerank has no other place for them, and the official clients cannot set metadata for one call.
func valuesOfGRPC(params *rank.Params) (map[string]any, error) {
	property, encoded := hook.SplitProperty(params.GetProperty())
	written, err := url.ParseQuery(encoded)
	if err != nil {
		return nil, fmt.Errorf("the arguments after the property must be URL-encoded: %w", err)
	}
	values := map[string]any{"query": params.Query, "property": property}
	for name, given := range written {
		switch argument := argumentTypes[name]; {
		case name == "exclude":
			values[name] = given
		case argument == nil || name == "query" || strings.HasPrefix(name, "propert") || len(given) > 1:
			return nil, fmt.Errorf("cannot take %q after the property; give topN, minScore, model, experimentKey and "+
				"queryId at most once each, and exclude once for each id", name)
		case argument.Type == graphql.String:
			values[name] = given[0]
		default:
			if values[name], err = strconv.ParseFloat(given[0], 64); err != nil {
				return nil, fmt.Errorf("argument %q is %q; it must be a number", name, given[0])
			}
		}
	}
	return values, nil
}

// check refuses values that are out of range, and normalizes ids to the form that Weaviate stores.
func (a arguments) check() (err error) {
	switch {
	case a.Properties != nil && (len(a.Properties) == 0 || a.Property != ""):
		return errors.New(`argument "properties" needs one or more names, and takes the place of "property"`)
	case a.TopN != nil && *a.TopN < 1:
		return fmt.Errorf(`argument "topN" is %d; it must be 1 or more`, *a.TopN)
	case a.MinScore != nil && (*a.MinScore < 0 || *a.MinScore > 1):
		return fmt.Errorf(`argument "minScore" is %v; it must be from 0 to 1`, *a.MinScore)
	case len(a.QueryID) > maxQueryID:
		return fmt.Errorf("the query's id has %d bytes; it may have up to %d", len(a.QueryID), maxQueryID)
	case len(a.Exclude) > maxExcluded:
		return fmt.Errorf(`argument "exclude" has %d ids; it may have up to %d`, len(a.Exclude), maxExcluded)
	}
	for i, written := range a.Exclude {
		if a.Exclude[i], err = canonicalID(written); err != nil {
			return fmt.Errorf(`argument "exclude": %w`, err)
		}
	}
	return nil
}

func canonicalID(written string) (string, error) {
	id, err := uuid.Parse(written)
	if err != nil {
		return "", fmt.Errorf("%q is not an object's id, which is a UUID", written)
	}
	return id.String(), nil
}
