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

func (j *joiner) measureShadows() {
	requests := map[[3]string][]request{} // by collection, shadow model and shown model
	byID := func(a, b request) int {
		return cmp.Or(cmp.Compare(a.queryID, b.queryID), cmp.Compare(a.tenant, b.tenant))
	}
	for _, request := range slices.SortedFunc(maps.Keys(j.shadows), byID) {
		if j.shown[request] == nil {
			j.report.Problems.Add(loneShadow, "%s", request.queryID)
			continue
		}
		key := [3]string{request.collection, j.shadows[request].model, j.shown[request].model}
		requests[key] = append(requests[key], request)
	}
	for _, key := range slices.SortedFunc(maps.Keys(requests), func(a, b [3]string) int {
		return slices.Compare(a[:], b[:])
	}) {
		var sameFirst, overlap, change stats.Sample
		var times []float64
		for _, request := range requests[key] {
			shadow, shown := j.shadows[request], j.shown[request]
			sameFirst.Add(stats.Agreement(shadow.top, shown.top, 1))
			overlap.Add(stats.Agreement(shadow.top, shown.top, comparedResults))
			times = append(times, shadow.milliseconds)
			if shown.chosenRank > 0 {
				change.Add(shadow.reciprocalRank() - shown.reciprocalRank())
			}
		}
		shadow := Shadow{
			Collection: key[0], Model: key[1], ShownModel: key[2], Queries: len(times), Chosen: len(change),
			SameFirst: stats.Rate(sameFirst), Overlap: stats.Rate(overlap), Latency: stats.LatencyOf(times),
		}
		if len(change) > 0 {
			shadow.MRRChange = new(stats.Bootstrap(change))
		}
		j.report.Shadows = append(j.report.Shadows, shadow)
	}
}
