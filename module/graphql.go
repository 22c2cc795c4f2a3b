package module

import (
	"github.com/tailor-platform/graphql"
	"github.com/weaviate/weaviate/entities/models"

	"match2/module/hook"
)

var argumentTypes = graphql.FieldConfigArgument{
	"query":      {Type: graphql.String, Description: "The new question. Defaults to the search's own text, or to nearObject's question"},
	"property":   {Type: graphql.String, Description: "The property that holds the archived question. Defaults to the collection's questionProperties"},
	"properties": {Type: graphql.NewList(graphql.String), Description: "Several properties to join as the archived question, such as its title and body"},
	"model":      {Type: graphql.String, Description: "The model that scores, in place of the collection's model or experiment"},
	"topN":       {Type: graphql.Int, Description: "Return only this many of the reranked results"},
	"minScore":   {Type: graphql.Float, Description: "Drop results that score less than this, from 0 to 1"},
	"exclude":    {Type: graphql.NewList(graphql.String), Description: "Ids of objects to leave out of the search"},
	"warm":       {Type: graphql.Boolean, Description: "Score nothing, but encode the results ahead of queries, as match2 warm does"},

	"experimentKey": {Type: graphql.String, Description: "A user's or visit's id, which picks the experiment's arm. Defaults to the header X-Match2-Key"},
	"queryId":       {Type: graphql.String, Description: "This query's id in the exposure log. Defaults to the header X-Match2-Query-Id, or to a random one"},
}

// verdict is the rerank field of one result. Empty fields are null.
type verdict struct {
	Score      float64  `json:"score"`
	AnswerUsed bool     `json:"answerUsed"`
	AnswerID   *string  `json:"answerId"`
	Wording    *string  `json:"wording"`
	Cut        []string `json:"cut"`
	Model      *string  `json:"model"`
	Arm        *string  `json:"arm"`
	QueryID    string   `json:"queryId"`
	Warmed     *string  `json:"warmed"`

	arguments graphQLArguments
}

func rerankField(className string) *graphql.Field {
	return &graphql.Field{
		Args: argumentTypes,
		Type: graphql.NewList(graphql.NewObject(graphql.ObjectConfig{
			Name: className + "AdditionalReranker",
			Fields: graphql.Fields{
				"score":      {Type: graphql.Float, Description: "Similarity to the query, from 0 to 1; -1 when the search's own order was kept"},
				"answerUsed": {Type: graphql.Boolean, Description: "Whether an answer took part in the score"},
				"answerId":   {Type: graphql.String, Description: "Id of the object that holds that answer"},
				"wording":    {Type: graphql.String, Description: "The question's wording that matched best; null if the question itself did"},
				"cut":        {Type: graphql.NewList(graphql.String), Description: "Which of query, question and answer were longer than the model reads"},
				"model":      {Type: graphql.String, Description: "The model that scored"},
				"arm":        {Type: graphql.String, Description: "The experiment's arm that the query fell into"},
				"queryId":    {Type: graphql.String, Description: "This query's id in the exposure log"},
				"warmed":     {Type: graphql.String, Description: "With warm: what each scorer did, as JSON for match2 warm"},
			},
		})),
		Resolve: resolveRerank,
	}
}

// resolveRerank refuses an alias with other arguments. Weaviate runs only the last, and would show its scores under both.
func resolveRerank(p graphql.ResolveParams) (any, error) {
	var found any
	switch source := p.Source.(type) {
	case map[string]any:
		found = source[hook.Field]
	case models.AdditionalProperties:
		found = source[hook.Field]
	}
	verdicts, scored := found.([]verdict)
	if !scored {
		return nil, fieldError(p, "Weaviate did not run rerank; write it directly in the _additional of what Get finds, not in a fragment or under a reference")
	}
	if !verdicts[0].arguments.same(p.Info.FieldASTs[0].Arguments, p.Info.VariableValues) {
		return nil, fieldError(p, "a search can be reranked only once; to compare, send a search for each rerank")
	}
	return verdicts, nil
}

// fieldError has no path. Weaviate cannot encode one that holds a list index, and would send a dump of its result instead.
func fieldError(p graphql.ResolveParams, message string) error {
	return graphql.NewLocatedError(hook.Name+": "+message, graphql.FieldASTsToNodeASTs(p.Info.FieldASTs))
}

func orNull(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
