package compare

import (
	"slices"

	"match2/internal/eval/stats"
)

// margin is the widest difference that still counts as about the same: two points.
const margin = 0.02

// Comparison is the first arm against another.
type Comparison struct {
	Arm     string        `json:"arm"`
	Against string        `json:"against"`
	Verdict stats.Verdict `json:"verdict"`
	// CorrectedP is that of the report's Metric, after Holm's correction for the number of comparisons.
	CorrectedP float64 `json:"corrected_p"`
	Wins       int     `json:"wins"` // in queries
	Losses     int     `json:"losses"`
	// Differences are by metric, and not corrected. F1 and accuracy are as in ArmReport.AtBestF1.
	Differences map[string]stats.Difference `json:"differences"`
}

// comparableArms are those that have the deciding metric.
func (r *Report) comparableArms() (arms []*ArmReport) {
	for i := range r.Arms {
		if r.Arms[i].samples[r.Metric] != nil {
			arms = append(arms, &r.Arms[i])
		}
	}
	return arms
}

func (r *Report) compareArms() {
	arms := r.comparableArms()
	if len(arms) < 2 {
		return
	}
	first := arms[0]
	var ps []float64
	for _, other := range arms[1:] {
		comparison := Comparison{Arm: first.Name, Against: other.Name, Differences: map[string]stats.Difference{}}
		for metric, sample := range first.samples {
			if other.samples[metric] != nil {
				comparison.Differences[metric] = stats.Paired(sample, other.samples[metric])
			}
		}
		for i := range r.scored {
			if gap := r.lead(first, other, i); gap > 0 {
				comparison.Wins++
			} else if gap < 0 {
				comparison.Losses++
			}
		}
		r.Comparisons, ps = append(r.Comparisons, comparison), append(ps, comparison.Differences[r.Metric].P)
	}
	informative := r.informativeQueries()
	for i, p := range stats.Holm(ps) {
		comparison := &r.Comparisons[i]
		comparison.CorrectedP = p
		comparison.Verdict = stats.Judge(comparison.Differences[r.Metric].Estimate, p, informative, margin)
	}
}

// informativeQueries counts the queries that could show a difference. Any two arms tie where the search
// found no duplicate, and on pairs that all have one label; that does not make them the same.
func (r *Report) informativeQueries() int {
	var withDuplicate, withOther, withOrder int
	for _, query := range r.scored {
		if len(query.grades) > 0 {
			lowest, highest := slices.Min(query.grades), slices.Max(query.grades)
			withDuplicate += min(highest, 1)
			withOther += 1 - min(lowest, 1)
			withOrder += min(highest-lowest, 1)
		}
	}
	if r.Metric == ndcg {
		return withOrder
	}
	return min(withDuplicate, withOther)
}

// lead is how far one arm is ahead of another on a query: in nDCG@10, or in the share of right decisions.
func (r *Report) lead(arm, other *ArmReport, query int) float64 {
	if r.Metric == ndcg {
		return ndcgOf(r.scored[query].ranking(arm.Name)) - ndcgOf(r.scored[query].ranking(other.Name))
	}
	return arm.tuned(query).Accuracy() - other.tuned(query).Accuracy()
}
