package online

import (
	"cmp"
	"maps"
	"slices"

	"match2/internal/eval/stats"
	"match2/internal/render"
)

// A log that was rotated between the two lines has these.
var loneShadow = render.Reason{
	Code: "lone_shadow", Message: "a shadow ranking whose shown ranking is not in the log", Expected: true,
}

// Shadow sets a model that nobody saw against the one shown, on the same queries. It has no verdict:
// users choose what they see first, which favours the model shown.
type Shadow struct {
	Collection string `json:"collection"`
	Model      string `json:"model"`
	ShownModel string `json:"shown_model"`
	Queries    int    `json:"queries"`
	// SameFirst is the share of queries with the same first result, Overlap that of the first five (stats.Agreement).
	SameFirst stats.Estimate `json:"same_first"`
	Overlap   stats.Estimate `json:"overlap"`
	Latency   stats.Latency  `json:"latency"`
	// MRRChange is the shadow's less the shown model's, over the queries on which a result was chosen.
	Chosen    int             `json:"queries_with_outcome"`
	MRRChange *stats.Estimate `json:"mrr_change,omitempty"`
}

func (j *joiner) measureShadows() (shadows []Shadow) {
	type key struct{ collection, model, shownModel string }
	requests := map[key][]request{}
	for _, request := range j.shadowOrder {
		if j.shown[request] == nil {
			j.problems.Add(loneShadow, "%s", request.queryID)
			continue
		}
		k := key{request.collection, j.shadows[request].model, j.shown[request].model}
		requests[k] = append(requests[k], request)
	}
	for _, k := range slices.SortedFunc(maps.Keys(requests), func(a, b key) int {
		return cmp.Or(cmp.Compare(a.collection, b.collection), cmp.Compare(a.model, b.model),
			cmp.Compare(a.shownModel, b.shownModel))
	}) {
		shadow := j.measureShadow(requests[k])
		shadow.Collection, shadow.Model, shadow.ShownModel = k.collection, k.model, k.shownModel
		shadows = append(shadows, shadow)
	}
	return shadows
}

func (j *joiner) measureShadow(requests []request) Shadow {
	var sameFirst, overlap, change stats.Sample
	var times []float64
	for _, request := range requests {
		shadow, shown := j.shadows[request], j.shown[request]
		sameFirst = append(sameFirst, stats.Unit{Part: stats.Agreement(shadow.top, shown.top, 1), Whole: 1})
		overlap = append(overlap, stats.Unit{Part: stats.Agreement(shadow.top, shown.top, comparedResults), Whole: 1})
		if times = append(times, shadow.milliseconds); shown.chosenRank > 0 {
			change = append(change, stats.Unit{Part: shadow.reciprocalRank() - shown.reciprocalRank(), Whole: 1})
		}
	}
	result := Shadow{
		Queries: len(requests), SameFirst: stats.Rate(sameFirst), Overlap: stats.Rate(overlap),
		Latency: stats.LatencyOf(times), Chosen: len(change),
	}
	if len(change) > 0 {
		result.MRRChange = new(stats.Bootstrap(change))
	}
	return result
}
