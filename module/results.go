package module

import (
	"maps"

	"github.com/weaviate/weaviate/entities/models"
	"github.com/weaviate/weaviate/entities/search"
	rankmodels "github.com/weaviate/weaviate/usecases/modulecomponents/additional/models"

	"match2/internal/serving/exposure"
	"match2/module/hook"
	"match2/reranker"
)

// resultsOf returns the hits in the ranking's order, each with its rerank field.
func (p *plan) resultsOf(hits []search.Result, assigned assignment, ranked ranking) []search.Result {
	results := make([]search.Result, len(ranked.results))
	for i, result := range ranked.results {
		hit := hits[result.Index]
		// The map is copied because all groups that start with the same object share it.
		hit.AdditionalProperties = maps.Clone(hit.AdditionalProperties)
		if hit.AdditionalProperties == nil {
			hit.AdditionalProperties = models.AdditionalProperties{}
		}
		hit.AdditionalProperties[hook.Field] = p.fieldOf(result, assigned, ranked.answerIDs)
		// Otherwise generate would send them to its provider, though the query never selected them.
		for _, name := range p.addedProperties {
			delete(objectOf(hit).Properties, name)
		}
		results[i] = hit
	}
	return results
}

// fieldOf returns the rerank field of one result. In GraphQL it has the resultFields, of which empty ones are null.
func (p *plan) fieldOf(ranked reranker.Ranked, assigned assignment, answerIDs [][]string) any {
	if p.args.written == nil {
		return []*rankmodels.RankResult{{Score: &ranked.Score}} // gRPC takes this type and no other
	}
	result := map[string]any{
		"score":      ranked.Score,
		"answerUsed": ranked.Answer != reranker.NoAnswer,
		"wording":    ranked.Wording,
		"passage":    ranked.Passage,
		"cut":        ranked.Cut.Names(),
		"arm":        assigned.Arm,
		"queryId":    assigned.QueryID,
		argumentsKey: *p.args.written,
	}
	if ranked.Score != exposure.FallbackScore {
		result["model"] = assigned.query.Model
	}
	if ranked.Answer != reranker.NoAnswer {
		result["answerId"] = answerIDs[ranked.Index][ranked.Answer]
	}
	maps.DeleteFunc(result, func(_ string, value any) bool { return value == "" })
	return []map[string]any{result}
}

// moveProfile keeps a query's profile on its first result, which is where Weaviate puts it and looks for it.
func moveProfile(firstHit search.Result, results []search.Result) {
	for _, key := range []string{"queryProfile", "queryProfileRaw"} {
		if profile, profiled := firstHit.AdditionalProperties[key]; profiled && len(results) > 0 {
			for _, result := range results {
				delete(result.AdditionalProperties, key)
			}
			results[0].AdditionalProperties[key] = profile
		}
	}
}
