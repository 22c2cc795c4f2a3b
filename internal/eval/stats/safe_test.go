package stats

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
)

// drawn has evenly spread scores, each right with the given chance.
func drawn(random *rand.Rand, count int, chance func(score float64) float64) []Pair {
	pairs := make([]Pair, count)
	for i := range pairs {
		score := random.Float64()
		pairs[i] = Pair{score, random.Float64() < chance(score)}
	}
	return pairs
}

func TestASafeThresholdIsRarelyFoundWhereNoneIsSafe(t *testing.T) {
	const trials = 400
	random, safe, lucky := rand.New(rand.NewPCG(1, 2)), 0, 0
	for range trials {
		pairs := drawn(random, 500, func(float64) float64 { return 0.899 })
		if _, found := SafeThreshold(pairs, 0.9); found {
			safe++
		}
		if _, found := PrecisionThreshold(pairs, 0.9); found {
			lucky++
		}
	}
	assert.LessOrEqual(t, float64(safe), Alpha*trials)
	assert.Greater(t, lucky, trials/2, "as the sample's own precision would suggest")
}

func TestASafeThresholdComesCloseToTheTrueOne(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 10 {
		// Where a score is the chance of being right, the precision is 0.9 from 0.8 up.
		threshold, found := SafeThreshold(drawn(random, 10_000, func(score float64) float64 { return score }), 0.9)
		assert.True(t, found)
		assert.InDelta(t, 0.83, threshold, 0.035)
	}
}

func TestHowFewPairsShowAPrecision(t *testing.T) {
	allRight := func(count int) []Pair {
		return drawn(rand.New(rand.NewPCG(5, 6)), count, func(float64) float64 { return 1 })
	}
	for wanted, fewest := range map[float64]int{0.8: 21, 0.9: 44, 0.95: 90, 0.99: 459} {
		assert.Equal(t, fewest, FewestForSafe(wanted))
		_, withEnough := SafeThreshold(allRight(fewest), wanted)
		_, withFewer := SafeThreshold(allRight(fewest-1), wanted)
		assert.Equal(t, []bool{true, false}, []bool{withEnough, withFewer}, wanted)
	}
	_, found := SafeThreshold(allRight(1000), 1)
	assert.False(t, found)

	_, found = SafeThreshold(append(allRight(1000), Pair{Score: 2}, Pair{Score: 3}), 0.9)
	assert.True(t, found, "two mistakes at the very top")
}
