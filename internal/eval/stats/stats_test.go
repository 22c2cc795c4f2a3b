package stats

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func means(values ...float64) (sample Sample) {
	for _, value := range values {
		sample = append(sample, Unit{value, 1})
	}
	return sample
}

func uniform(random *rand.Rand, size int, shift float64) (sample Sample) {
	for range size {
		sample = append(sample, Unit{random.Float64() + shift, 1})
	}
	return sample
}

func verdict(a, b Sample) Verdict {
	difference := Paired(a, b)
	return Judge(difference.Estimate, difference.P, len(a), 0.02)
}

func TestIdenticalArmsAreNeverDifferent(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for size, want := range map[int]Verdict{0: TooFew, 1: TooFew, 7: TooFew, 99: TooFew, 100: Same, 300: Same} {
		sample := uniform(random, size, 0)
		assert.Equal(t, Difference{P: 1}, Paired(sample, sample))
		assert.Equal(t, want, verdict(sample, sample), size)
	}
}

func TestALackOfVerdictHasItsReason(t *testing.T) {
	for reason, d := range map[string]Difference{
		"the interval still includes 0": {Estimate{0.2, -0.006, 0.35}, 0.041},
		"too high to rule out luck":     {Estimate{0.2, 0.01, 0.35}, 0.08},
		"either may be the better":      {Estimate{0.1, -0.1, 0.3}, 0.4},
	} {
		finding := Judge(d.Estimate, d.P, 20, 0.02).Finding("a", "b", "Clicks", d.Estimate, d.P)
		assert.Contains(t, finding.Evidence, reason)
	}
}

func TestRandomizationIsExactOnFewUnits(t *testing.T) {
	assert.InDelta(t, 2.0/32, Paired(means(1, 1, 1, 1, 1, 0.5), means(0, 0, 0, 0, 0, 0.5)).P, 1e-12)
	assert.Equal(t, TooFew, verdict(means(1, 1, 1, 1, 1), means(0, 0, 0, 0, 0)), "five wins of five can be luck")
}

func TestRandomizationMatchesTheSignTest(t *testing.T) {
	var a, b Sample
	for i := range 100 {
		win := float64(min(i/40, 1)) // 60 wins, 40 losses
		a, b = append(a, Unit{win, 1}), append(b, Unit{1 - win, 1})
	}
	difference := Paired(a, b)
	assert.InDelta(t, 0.0569, difference.P, 0.008)
	assert.InDeltaSlice(t, []float64{0.2, 0.008, 0.392}, []float64{difference.Value, difference.Low, difference.High},
		0.021)
	assert.Equal(t, difference, Paired(a, b), "seeded")
}

func TestPairedFindsShiftsAndSeldomNoise(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	assert.Equal(t, Better, verdict(uniform(random, 80, 0.3), uniform(random, 80, 0)))
	assert.Equal(t, Worse, verdict(uniform(random, 80, 0), uniform(random, 80, 0.3)))
	alarms := 0
	for range 200 {
		if randomization(uniform(random, 12, 0), uniform(random, 12, 0)) < Alpha {
			alarms++
		}
	}
	assert.InDelta(t, 10, alarms, 8)
}

// Users differ, and each asks many times: counting queries as independent would cry wolf.
func TestIndependentRespectsUnits(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	users := func() (sample Sample) {
		for range 100 {
			queries := float64(1 + random.IntN(40))
			sample = append(sample, Unit{queries * float64(random.IntN(2)), queries})
		}
		return sample
	}
	alarms, misses := 0, 0
	for range 1000 {
		difference := Independent(users(), users())
		if difference.P < Alpha {
			alarms++
		}
		if difference.Low > 0 || difference.High < 0 {
			misses++
		}
	}
	assert.InDelta(t, 50, alarms, 22)
	assert.InDelta(t, 50, misses, 22)
}

func TestRateKeepsAnIntervalAtZero(t *testing.T) {
	rate := Rate(means(0, 0, 0, 0, 0, 0, 0, 0, 0, 0))
	assert.InDeltaSlice(t, []float64{0, 0, 0.2775}, []float64{rate.Value, rate.Low, rate.High}, 1e-4)
	assert.InDelta(t, 1, Independent(means(0, 0, 0), means(0, 0)).P, 0)
	assert.InDelta(t, 0.5, Independent(means(1, 1, 1), means(0, 0)).P, 0)
}

func TestAnArmWhoseUnitsAllAgreeIsNotCertain(t *testing.T) {
	clicked := func(yes, of int) Sample {
		return slices.Concat(slices.Repeat(means(1), yes), slices.Repeat(means(0), of-yes))
	}
	// Three users all click by chance 22% of the time, and none of them 6%.
	assert.Greater(t, Independent(clicked(3, 3), clicked(300, 500)).P, 0.2)
	assert.Greater(t, Independent(clicked(300, 500), clicked(0, 3)).P, 0.06)
	assert.Less(t, Independent(clicked(50, 50), clicked(300, 500)).P, 0.001)
}

func TestHolm(t *testing.T) {
	assert.InDeltaSlice(t, []float64{0.09, 0.04, 0.09, 0.9}, Holm([]float64{0.04, 0.01, 0.03, 0.9}), 1e-12)
	assert.InDeltaSlice(t, []float64{1, 1}, Holm([]float64{0.7, 0.7}), 0)
}

func TestSharesP(t *testing.T) {
	p, valid := SharesP([]int{60, 40, 0}, []float64{0.5, 0.5, 0})
	assert.True(t, valid)
	assert.InDelta(t, 0.0455, p, 1e-4)
	_, valid = SharesP([]int{3, 4}, []float64{0.5, 0.5})
	assert.False(t, valid)
	p, _ = SharesP([]int{9, 1}, []float64{1, 0})
	assert.Zero(t, p)
}

func TestLatency(t *testing.T) {
	assert.Equal(t, Latency{5, 3, 50, 50}, LatencyOf([]float64{50, 1, 2, 4, 3}))
	assert.Zero(t, LatencyOf(nil))
}
