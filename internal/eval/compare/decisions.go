package compare

import (
	"math"
	"slices"

	"match2/internal/eval/stats"
)

const folds = 5

// Decisions are those of calling every pair a duplicate that scores at least a threshold.
//
// Where the threshold was chosen from the labels, it is the one chosen on all queries, but the
// figures are cross-validated: each query is judged at a threshold that was chosen without it.
type Decisions struct {
	Threshold float64 `json:"threshold"`
	Accepted  int     `json:"accepted"`
	Accuracy  float64 `json:"accuracy"`
	Precision float64 `json:"precision"`
	Recall    float64 `json:"recall"`
	F1        float64 `json:"f1"`
	// FalseAlarms is the share of queries without a duplicate for which a candidate was accepted.
	FalseAlarms *float64 `json:"false_alarms,omitempty"`
}

func (a *ArmReport) measureDecisions(queries []QueryReport, precision float64) {
	a.pairs = make([][]stats.Pair, len(queries))
	for i, query := range queries {
		for position, score := range query.Scores[a.Name] {
			a.pairs[i] = append(a.pairs[i], stats.Pair{Score: score, Duplicate: query.isDuplicate(position)})
		}
	}
	if a.Threshold != nil {
		a.AtThreshold, _ = a.decide(queries, func([]stats.Pair) (float64, bool) { return *a.Threshold, true })
		a.Calibration = new(stats.Calibrate(slices.Concat(a.pairs...)))
	}
	a.AtPrecision, _ = a.decide(queries, func(pairs []stats.Pair) (float64, bool) {
		return stats.PrecisionThreshold(pairs, precision)
	})
	a.AtBestF1, a.heldOut = a.decide(queries, stats.BestF1Threshold)
	for i, pairs := range a.pairs {
		var c stats.Confusion
		c.Add(a.heldOut[i%folds], pairs...)
		a.samples[f1] = append(a.samples[f1], unit(2*c.TruePositives, c.Accepted()+c.Duplicates()))
		a.samples[accuracy] = append(a.samples[accuracy], unit(c.TruePositives+c.TrueNegatives, len(pairs)))
	}
}

func unit(part, whole int) stats.Unit { return stats.Unit{Part: float64(part), Whole: float64(whole)} }

// decide judges each fold of queries at the threshold that is chosen on the others, and returns those thresholds.
// Where there is none, nothing is accepted. The decisions are nil if all queries together give none.
func (a *ArmReport) decide(
	queries []QueryReport, choose func([]stats.Pair) (float64, bool),
) (_ *Decisions, thresholds [folds]float64) {
	for fold := range folds {
		var others []stats.Pair
		for i, pairs := range a.pairs {
			if i%folds != fold {
				others = append(others, pairs...)
			}
		}
		thresholds[fold] = math.Inf(1)
		if threshold, found := choose(others); found {
			thresholds[fold] = threshold
		}
	}
	threshold, found := choose(slices.Concat(a.pairs...))
	if !found {
		return nil, thresholds
	}
	var all stats.Confusion
	var alarms stats.Sample
	for i, query := range queries {
		before := all.Accepted()
		all.Add(thresholds[i%folds], a.pairs[i]...)
		if len(query.Duplicates) == 0 {
			alarms.Add(float64(min(all.Accepted()-before, 1)))
		}
	}
	decisions := &Decisions{threshold, all.Accepted(), all.Accuracy(), all.Precision(), all.Recall(), all.F1(), nil}
	if len(alarms) > 0 {
		decisions.FalseAlarms = new(alarms.Value())
	}
	return decisions, thresholds
}
