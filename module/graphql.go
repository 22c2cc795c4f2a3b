package module

import (
	"reflect"
	"slices"

	"github.com/tailor-platform/graphql"
	"github.com/tailor-platform/graphql/language/ast"
	"github.com/weaviate/weaviate/entities/models"

	"match2/module/hook"
)

var argumentTypes = graphql.FieldConfigArgument{
	"query": argument(graphql.String,
		"The new question. Defaults to the search's own text, or to nearObject's question"),
	"property": argument(graphql.String,
		"The property that holds the archived question. Defaults to the collection's questionProperties"),
	"properties": argument(graphql.NewList(graphql.String),
		"Several properties to join as the archived question, such as its title and body"),
	"model": argument(graphql.String,
		"The model that scores, in place of the collection's model or experiment"),
	"topN":     argument(graphql.Int, "Return only this many of the reranked results"),
	"minScore": argument(graphql.Float, "Drop results that score less than this, from 0 to 1"),
	"exclude":  argument(graphql.NewList(graphql.String), "Ids of objects to leave out of the search"),

	"experimentKey": argument(graphql.String,
		"A user's or visit's id, which picks the experiment's arm. Defaults to the header X-Match2-Key"),
	"queryId": argument(graphql.String,
		"This query's id in the exposure log. Defaults to the header X-Match2-Query-Id, or to a random one"),
}

// argumentsKey holds, beside a result's resultFields, the arguments of the rerank that ran.
const argumentsKey = "arguments"

var resultFields = graphql.Fields{
	"score": field(graphql.Float,
		"Similarity to the query, from 0 to 1; -1 when the search's own order was kept"),
	"answerUsed": field(graphql.Boolean, "Whether an answer took part in the score"),
	"answerId":   field(graphql.String, "Id of the object that holds that answer"),
	"wording": field(graphql.String,
		"The question's wording that matched best; null if the question itself did"),
	"passage": field(graphql.String, "The part of that answer that addresses the query; null if there is none"),
	"cut": field(graphql.NewList(graphql.String),
		"Which of query, question and answer were longer than the model reads"),
	"model":   field(graphql.String, "The model that scored"),
	"arm":     field(graphql.String, "The experiment's arm that the query fell into"),
	"queryId": field(graphql.String, "This query's id in the exposure log"),
}

func argument(of graphql.Input, description string) *graphql.ArgumentConfig {
	return &graphql.ArgumentConfig{Type: of, Description: description}
}

func field(of graphql.Output, description string) *graphql.Field {
	return &graphql.Field{Type: of, Description: description}
}

func rerankField(className string) *graphql.Field {
	return &graphql.Field{
		Args: argumentTypes,
		Type: graphql.NewList(graphql.NewObject(graphql.ObjectConfig{
			Name:   className + "AdditionalReranker",
			Fields: resultFields,
		})),
		Resolve: resolveRerank,
	}
}

func extractArguments(written []*ast.Argument, _ *models.Class) any { return graphQLArguments(written) }

// resolveRerank refuses an alias with other arguments.
// Weaviate runs only the last, and would show its scores under both.
func resolveRerank(p graphql.ResolveParams) (any, error) {
	var found any
	switch source := p.Source.(type) {
	case map[string]any:
		found = source[hook.Field]
	case models.AdditionalProperties:
		found = source[hook.Field]
	}
	results, scored := found.([]map[string]any)
	if !scored {
		return nil, fieldError(p, "Weaviate did not run rerank; "+
			"write it directly in the _additional of what Get finds, not in a fragment or under a reference")
	}
	ran, own := results[0][argumentsKey].(graphQLArguments), graphQLArguments(p.Info.FieldASTs[0].Arguments)
	variables := p.Info.VariableValues
	if !slices.Equal(ran, own) && !reflect.DeepEqual(ran.values(variables), own.values(variables)) {
		return nil, fieldError(p, "a search can be reranked only once; to compare, send a search for each rerank")
	}
	return results, nil
}

// fieldError has no path.
// Weaviate cannot encode a path with a list index, and would send a dump of its result instead.
func fieldError(p graphql.ResolveParams, message string) error {
	return graphql.NewLocatedError(hook.Name+": "+message, graphql.FieldASTsToNodeASTs(p.Info.FieldASTs))
}
