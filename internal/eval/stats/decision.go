package stats

import (
	"cmp"
	"iter"
	"slices"
)

// MinAccepted keeps one or two lucky pairs from passing for a precise threshold.
const MinAccepted = 5

// Pair is a query and a candidate, as scored and as labelled.
type Pair struct {
	Score     float64
	Duplicate bool
}

// Confusion counts decisions by their outcome. A share of nothing is 0.
type Confusion struct{ TruePositives, FalsePositives, FalseNegatives, TrueNegatives int }

// Add counts the pairs, accepting those that score at least the threshold.
func (c *Confusion) Add(threshold float64, pairs ...Pair) {
	for _, pair := range pairs {
		switch accepted := pair.Score >= threshold; {
		case accepted && pair.Duplicate:
			c.TruePositives++
		case accepted:
			c.FalsePositives++
		case pair.Duplicate:
			c.FalseNegatives++
		default:
			c.TrueNegatives++
		}
	}
}

// Accepted counts the pairs that were called duplicates.
func (c Confusion) Accepted() int { return c.TruePositives + c.FalsePositives }

// Duplicates counts the pairs that are labelled duplicates.
func (c Confusion) Duplicates() int { return c.TruePositives + c.FalseNegatives }

// Others counts the pairs that are not labelled duplicates.
func (c Confusion) Others() int { return c.FalsePositives + c.TrueNegatives }

// Accuracy is the share of decisions that are right.
func (c Confusion) Accuracy() float64 {
	return share(c.TruePositives+c.TrueNegatives, c.Duplicates()+c.Others())
}

// Precision is the share of accepted pairs that are duplicates.
func (c Confusion) Precision() float64 { return share(c.TruePositives, c.Accepted()) }

// Recall is the share of duplicates that were accepted.
func (c Confusion) Recall() float64 { return share(c.TruePositives, c.Duplicates()) }

// Specificity is the share of other pairs that were rejected.
func (c Confusion) Specificity() float64 { return share(c.TrueNegatives, c.Others()) }

// F1 is the harmonic mean of precision and recall.
func (c Confusion) F1() float64 { return share(2*c.TruePositives, c.Accepted()+c.Duplicates()) }

func share(part, whole int) float64 { return float64(part) / float64(max(whole, 1)) }

// Sweep yields each distinct score, from the highest down, with the decisions it gives as a threshold.
func Sweep(pairs []Pair) iter.Seq2[float64, Confusion] {
	return func(yield func(float64, Confusion) bool) {
		sorted := slices.SortedFunc(slices.Values(pairs), func(a, b Pair) int { return cmp.Compare(b.Score, a.Score) })
		var all, taken Confusion
		all.Add(0, sorted...)
		for i, pair := range sorted {
			taken.Add(pair.Score, pair)
			if i+1 < len(sorted) && sorted[i+1].Score == pair.Score {
				continue
			}
			taken.FalseNegatives = all.Duplicates() - taken.TruePositives
			taken.TrueNegatives = all.Others() - taken.FalsePositives
			if !yield(pair.Score, taken) {
				return
			}
		}
	}
}

// BestF1Threshold returns the threshold with the highest F1. There is none without a duplicate.
func BestF1Threshold(pairs []Pair) (threshold float64, found bool) {
	best := 0.0
	for score, decisions := range Sweep(pairs) {
		if decisions.F1() > best {
			threshold, best = score, decisions.F1()
		}
	}
	return threshold, best > 0
}

// PrecisionThreshold returns the threshold that finds the most duplicates at the wanted precision.
func PrecisionThreshold(pairs []Pair, wanted float64) (threshold float64, found bool) {
	most := 0
	for score, decisions := range Sweep(pairs) {
		if decisions.Accepted() >= MinAccepted && decisions.Precision() >= wanted && decisions.TruePositives > most {
			threshold, most = score, decisions.TruePositives
		}
	}
	return threshold, most > 0
}
