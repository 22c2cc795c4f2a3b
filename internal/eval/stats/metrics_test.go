package stats

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRankingCountsDuplicatesThatWereNotFound(t *testing.T) {
	ranking := Ranking{Grades: []int{0, 1, 0, 2}, Judged: []int{1, 0, 2, 1}}
	ideal := 2 + 1/math.Log2(3) + 0.5
	assert.InDelta(t, (1/math.Log2(3)+2/math.Log2(5))/ideal, ranking.NDCG(10), 1e-12)
	assert.InDelta(t, 0.5, ranking.ReciprocalRank(), 1e-12)
	assert.InDelta(t, (0.5+0.5)/3, ranking.AveragePrecision(), 1e-12)
	assert.InDelta(t, 1.0/3, ranking.Recall(2), 1e-12)
	assert.InDelta(t, (ideal-0.5)/ideal, ranking.Ceiling().NDCG(10), 1e-12)
	assert.Equal(t, []int{0, 1, 0, 2}, ranking.Grades)
}

func TestRankingWithoutDuplicatesIsZero(t *testing.T) {
	ranking := Ranking{Grades: []int{0, -1}, Judged: []int{-1}}
	assert.Zero(t, ranking.NDCG(10)+ranking.ReciprocalRank()+ranking.AveragePrecision()+ranking.Recall(10))
}

var pairs = []Pair{
	{0.95, true}, {0.9, true}, {0.85, true}, {0.8, true}, {0.7, false},
	{0.6, true}, {0.4, false}, {0.3, true}, {0.3, false}, {0.3, false}, {0.3, false}, {-0.1, false},
}

func TestConfusion(t *testing.T) {
	var decisions Confusion
	decisions.Add(0.7, pairs...)
	assert.Equal(t, Confusion{4, 1, 2, 5}, decisions)
	assert.InDeltaSlice(t, []float64{0.75, 0.8, 4.0 / 6, 5.0 / 6, 8.0 / 11},
		[]float64{decisions.Accuracy(), decisions.Precision(), decisions.Recall(), decisions.Specificity(),
			decisions.F1()}, 1e-12)
}

func TestSweepEqualsDecidingAtEachScore(t *testing.T) {
	steps := 0
	for threshold, swept := range Sweep(pairs) {
		var direct Confusion
		direct.Add(threshold, pairs...)
		assert.Equal(t, direct, swept)
		steps++
	}
	assert.Equal(t, 9, steps, "tied scores are one step")
}

func TestThresholds(t *testing.T) {
	threshold, found := BestF1Threshold(pairs)
	require.True(t, found)
	assert.Equal(t, 0.6, threshold)

	threshold, found = PrecisionThreshold(pairs, 0.7)
	require.True(t, found)
	assert.Equal(t, 0.6, threshold, "0.4 is precise enough too, but finds no more")

	_, found = PrecisionThreshold(pairs, 0.9)
	assert.False(t, found, "four pairs are too few to rest a threshold on")
	_, found = BestF1Threshold([]Pair{{0.5, false}})
	assert.False(t, found)
}

func TestCalibrate(t *testing.T) {
	result := Calibrate([]Pair{{1, true}, {0.9, false}, {0.25, true}, {0.25, false}})
	assert.Equal(t, []Bin{{2, 0.25, 0.5}, {2, 0.95, 0.5}}, result.Bins)
	assert.InDelta(t, (0.25+0.45)/2, result.Error, 1e-12)
	assert.InDelta(t, (0.81+0.5625+0.0625)/4, result.Brier, 1e-12)
}

func TestOverlap(t *testing.T) {
	assert.InDelta(t, 0.5, Jaccard("Kill a job, a JOB!", "stop a job?"), 1e-12)
	assert.Zero(t, Jaccard("", "?"))
	assert.InDelta(t, 1, Agreement([]int{1, 2}, []int{1, 2}, 5), 1e-12)
	assert.InDelta(t, 2.0/3, Agreement([]int{1, 2, 3}, []int{2, 1, 3}, 5), 1e-12)
	assert.Zero(t, Agreement([]int{1, 2, 3}, []int{4, 5, 1}, 2))
}
