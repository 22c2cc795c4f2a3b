package stats

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// safeStarts is the number of places from which SafeThreshold tries. They share the risk Alpha.
const safeStarts = 5

// SafeThreshold returns the lowest threshold that it finds to have the wanted precision, with a
// confidence of 1 - Alpha.
// The pairs must be independent.
//
// Trying every threshold would find one that passes by luck. So this is fixed-sequence testing with several starts
// (Angelopoulos et al., Learn then Test, 2021): from each start it lowers the threshold until an exact binomial test
// first fails. The starts depend on the scores alone, and are spread so that one early mistake does not end the search.
func SafeThreshold(pairs []Pair, wanted float64) (threshold float64, found bool) {
	fewest := FewestForSafe(wanted)
	if len(pairs) < fewest {
		return 0, false
	}
	nextStart, spacing := float64(fewest), math.Pow(float64(len(pairs))/float64(fewest), 1.0/safeStarts)
	starts, passing := 0, false
	for score, decisions := range Sweep(pairs) {
		accepted := float64(decisions.Accepted())
		for ; starts < safeStarts && accepted >= nextStart; starts++ {
			passing, nextStart = true, nextStart*spacing
		}
		// The chance of so few mistakes, if the precision were only just the wanted one.
		wrong := distuv.Binomial{N: accepted, P: 1 - wanted}
		passing = passing && wrong.CDF(float64(decisions.FalsePositives)) <= Alpha/safeStarts
		if passing {
			threshold, found = score, true
		}
	}
	return threshold, found
}

// FewestForSafe is the number of accepted pairs, all of them right, that SafeThreshold needs.
// No number shows a precision of 1.
func FewestForSafe(wanted float64) int {
	if wanted >= 1 {
		return math.MaxInt
	}
	return max(1, int(math.Ceil(math.Log(Alpha/safeStarts)/math.Log(wanted))))
}
