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

func (p *plan) fieldOf(ranked reranker.Ranked, assigned assignment, answerIDs [][]string) any {
	if p.written == nil {
		return []*rankmodels.RankResult{{Score: &ranked.Score}} // gRPC takes this type and no other
	}
	result := rerankResult{
		Score:     ranked.Score,
		Wording:   orNull(ranked.Wording),
		Passage:   orNull(ranked.Passage),
		Cut:       ranked.Cut.Names(),
		Arm:       orNull(assigned.arm),
		QueryID:   assigned.queryID,
		arguments: *p.written,
	}
	if ranked.Score != exposure.FallbackScore {
		result.Model = &assigned.query.Model
	}
	if ranked.Answer != reranker.NoAnswer {
		result.AnswerUsed, result.AnswerID = true, &answerIDs[ranked.Index][ranked.Answer]
	}
	return []rerankResult{result}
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
