package stats

import (
	"math"
	"math/rand/v2"
	"slices"
)

// Bootstrap gives a figure its percentile interval, by drawing units with replacement.
func Bootstrap(sample Sample) Estimate {
	return bootstrapDifference(sample, make(Sample, len(sample)))
}

// Paired compares two figures that were measured on the same units, in the same order: a less b.
// The p-value is that of the paired randomization test (Yeh 2000).
func Paired(a, b Sample) Difference {
	return Difference{bootstrapDifference(a, b), randomization(a, b)}
}

func bootstrapDifference(a, b Sample) Estimate {
	random := seeded()
	values := make([]float64, rounds(len(a)))
	for round := range values {
		var left, right Unit
		for range a {
			drawn := random.IntN(len(a))
			left.add(a[drawn])
			right.add(b[drawn])
		}
		values[round] = left.ratio() - right.ratio()
	}
	slices.Sort(values)
	return Estimate{a.Value() - b.Value(), quantile(values, Alpha/2), quantile(values, 1-Alpha/2)}
}

// randomization swaps each unit's two results at random, and counts how often the gap is as wide as
// the one seen. With few units that differ, it tries every way to swap them.
func randomization(a, b Sample) float64 {
	var equal Unit
	var differing [][2]Unit
	for i := range a {
		if a[i] == b[i] {
			equal.add(a[i])
		} else {
			differing = append(differing, [2]Unit{a[i], b[i]})
		}
	}
	const rounding = 1e-12
	seen := math.Abs(a.Value()-b.Value()) - rounding
	tries, asWide, unswapped := rounds(len(differing)), 0, 1
	exact := math.Exp2(float64(len(differing))) <= float64(tries)
	if exact {
		tries, unswapped = 1<<len(differing), 0
	}
	random := seeded()
	for try := range tries {
		left, right, swaps := equal, equal, uint64(try)
		for i, results := range differing {
			if !exact && i%64 == 0 {
				swaps = random.Uint64()
			}
			left.add(results[swaps&1])
			right.add(results[1-swaps&1])
			swaps >>= 1
		}
		if math.Abs(left.ratio()-right.ratio()) >= seen {
			asWide++
		}
	}
	return float64(asWide+unswapped) / float64(tries+unswapped)
}

// rounds trades the last digit for time on very large samples.
func rounds(units int) int { return min(max(50_000_000/max(units, 1), 1000), 10_000) }

func seeded() *rand.Rand { return rand.New(rand.NewPCG(2006, 11719)) }
