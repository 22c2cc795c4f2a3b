package serving

import (
	"cmp"

	"match2/reranker"
	"match2/schema"
)

// NodeWarmth is a node's answer to rerank(warm: true).
type NodeWarmth struct {
	Node    string                `json:"node"`
	Scorers []reranker.WarmReport `json:"scorers"`
}

// ModelsOf returns the models that score a collection's queries.
// An arm of weight 0 counts, as it may be about to start.
func ModelsOf(settings schema.Settings) (models []string) {
	settings.Model = cmp.Or(settings.Model, reranker.DefaultModel)
	for setting, model := range settings.Models() {
		if setting != "model" || settings.Experiment == nil {
			models = append(models, model)
		}
	}
	return models
}
