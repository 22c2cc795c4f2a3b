package module

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"reflect"
	"slices"

	"github.com/go-openapi/strfmt"
	"github.com/google/uuid"
	"github.com/tailor-platform/graphql/language/ast"
	"github.com/weaviate/weaviate/entities/models"
	"github.com/weaviate/weaviate/usecases/modulecomponents/additional/rank"

	"match2/module/hook"
)

const maxExcluded = 1000

// arguments are those of rerank. Nil means not given. gRPC carries only Query, Property, ExperimentKey and QueryID.
type arguments struct {
	Query      *string
	Property   string
	Properties []string
	Model      string
	TopN       *int
	MinScore   *float64
	Exclude    []strfmt.UUID

	ExperimentKey, QueryID string
}

// graphQLArguments are kept as written until the request's variables are known.
type graphQLArguments []*ast.Argument

func extractArguments(written []*ast.Argument, _ *models.Class) any { return graphQLArguments(written) }

// argumentsOfGRPC reads arguments that follow the property's name. gRPC's rerank has no other place for them,
// and the official clients cannot set metadata for one call.
func argumentsOfGRPC(params *rank.Params) (arguments, error) {
	property, encoded := hook.SplitProperty(params.GetProperty())
	values, err := url.ParseQuery(encoded)
	if err != nil {
		return arguments{}, fmt.Errorf("the arguments after the property must be URL-encoded: %w", err)
	}
	for name, given := range values {
		if name != "experimentKey" && name != "queryId" || len(given) > 1 {
			return arguments{}, fmt.Errorf(`cannot take %q after the property; `+
				`give "experimentKey" and "queryId", URL-encoded and at most once each`, name)
		}
	}
	args := arguments{
		Query: params.Query, Property: property,
		ExperimentKey: values.Get("experimentKey"), QueryID: values.Get("queryId"),
	}
	return args, args.validate()
}

func (written graphQLArguments) values(variables map[string]any) map[string]any {
	values := map[string]any{}
	for _, argument := range written {
		values[argument.Name.Value] = valueOf(argument.Value, variables)
	}
	return values
}

func (written graphQLArguments) same(other graphQLArguments, variables map[string]any) bool {
	return slices.Equal(written, other) || reflect.DeepEqual(written.values(variables), other.values(variables))
}

func (written graphQLArguments) resolve(variables map[string]any) (arguments, error) {
	values := written.values(variables)
	// GraphQL takes a single value for a list of one.
	for _, list := range []string{"exclude", "properties"} {
		if item, single := values[list].(string); single {
			values[list] = []string{item}
		}
	}
	var args arguments
	text, err := json.Marshal(values)
	if err == nil {
		err = json.Unmarshal(text, &args)
	}
	if err != nil {
		return args, fmt.Errorf("cannot read the arguments: %w", err)
	}
	return args, args.validate()
}

func valueOf(value ast.Value, variables map[string]any) any {
	switch value := value.(type) {
	case *ast.Variable:
		return variables[value.Name.Value]
	case *ast.IntValue:
		return json.Number(value.Value)
	case *ast.FloatValue:
		return json.Number(value.Value)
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

// validate checks the ranges, and normalizes ids to the form that Weaviate stores.
func (a *arguments) validate() error {
	switch {
	case a.Properties != nil && (len(a.Properties) == 0 || a.Property != ""):
		return errors.New(`argument "properties" needs one or more names, and takes the place of "property"`)
	case a.TopN != nil && *a.TopN < 1:
		return fmt.Errorf(`argument "topN" is %d; it must be 1 or more`, *a.TopN)
	case a.MinScore != nil && (*a.MinScore < 0 || *a.MinScore > 1):
		return fmt.Errorf(`argument "minScore" is %v; it must be from 0 to 1`, *a.MinScore)
	case len(a.QueryID) > maxQueryID:
		return fmt.Errorf(`argument "queryId" has %d bytes; it may have up to %d`, len(a.QueryID), maxQueryID)
	case len(a.Exclude) > maxExcluded:
		return fmt.Errorf(`argument "exclude" has %d ids; it may have up to %d`, len(a.Exclude), maxExcluded)
	}
	for i, written := range a.Exclude {
		id, err := canonicalID(string(written))
		if err != nil {
			return fmt.Errorf(`argument "exclude": %w`, err)
		}
		a.Exclude[i] = id
	}
	return nil
}

func canonicalID(written string) (strfmt.UUID, error) {
	id, err := uuid.Parse(written)
	if err != nil {
		return "", fmt.Errorf("%q is not an object's id, which is a UUID", written)
	}
	return strfmt.UUID(id.String()), nil
}
