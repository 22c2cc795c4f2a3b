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

func (a *ArmReport) measureDecisions(queries []scoredQuery, ownThreshold *float64, precision float64) {
	a.pairs = make([][]stats.Pair, len(queries))
	for i, query := range queries {
		for position, score := range query.scores[a.Name] {
			a.pairs[i] = append(a.pairs[i], stats.Pair{Score: score, Duplicate: query.isDuplicate(position)})
		}
	}
	all := slices.Concat(a.pairs...)
	if ownThreshold != nil && len(all) > 0 {
		a.AtThreshold = a.decide(queries, *ownThreshold, slices.Repeat([]float64{*ownThreshold}, len(queries)))
		a.Calibration = new(stats.Calibrate(all))
	}
	precise := func(pairs []stats.Pair) (float64, bool) { return stats.PrecisionThreshold(pairs, precision) }
	if threshold, found := precise(all); found {
		a.AtPrecision = a.decide(queries, threshold, a.holdOut(precise))
	}
	a.heldOut = a.holdOut(stats.BestF1Threshold)
	if threshold, found := stats.BestF1Threshold(all); found {
		a.AtBestF1 = a.decide(queries, threshold, a.heldOut)
	}
	for i := range queries {
		c := a.tuned(i)
		a.samples[f1] = append(a.samples[f1], unit(2*c.TruePositives, c.Accepted()+c.Duplicates()))
		a.samples[accuracy] = append(a.samples[accuracy], unit(c.TruePositives+c.TrueNegatives, len(a.pairs[i])))
	}
}

func unit(part, whole int) stats.Unit { return stats.Unit{Part: float64(part), Whole: float64(whole)} }

// tuned counts one query's decisions at its held-out threshold.
func (a *ArmReport) tuned(query int) (decisions stats.Confusion) {
	decisions.Add(a.heldOut[query], a.pairs[query]...)
	return decisions
}

// holdOut gives each query the threshold chosen on the other folds. Where there is none, nothing is accepted.
func (a *ArmReport) holdOut(choose func([]stats.Pair) (float64, bool)) []float64 {
	thresholds := make([]float64, len(a.pairs))
	for fold := range folds {
		var others []stats.Pair
		for i, pairs := range a.pairs {
			if i%folds != fold {
				others = append(others, pairs...)
			}
		}
		threshold, found := choose(others)
		if !found {
			threshold = math.Inf(1)
		}
		for i := fold; i < len(thresholds); i += folds {
			thresholds[i] = threshold
		}
	}
	return thresholds
}

func (a *ArmReport) decide(queries []scoredQuery, shown float64, thresholds []float64) *Decisions {
	var all stats.Confusion
	var alarms stats.Sample
	for i, query := range queries {
		before := all.Accepted()
		all.Add(thresholds[i], a.pairs[i]...)
		if len(query.Duplicates()) == 0 {
			alarms = append(alarms, unit(min(all.Accepted()-before, 1), 1))
		}
	}
	decisions := &Decisions{shown, all.Accepted(), all.Accuracy(), all.Precision(), all.Recall(), all.F1(), nil}
	if len(alarms) > 0 {
		decisions.FalseAlarms = new(alarms.Value())
	}
	return decisions
}
