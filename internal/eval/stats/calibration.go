package stats

import "math"

const calibrationBins = 10

// Calibration measures how well scores that claim to be probabilities match the labels.
type Calibration struct {
	Error float64 `json:"expected_error"` // the bins' gaps, weighted by their pairs
	Brier float64 `json:"brier"`
	Bins  []Bin   `json:"bins"` // of equal width, without the empty ones
}

// Bin holds pairs of about the same score.
type Bin struct {
	Pairs      int     `json:"pairs"`
	Score      float64 `json:"mean_score"`
	Duplicates float64 `json:"duplicate_share"`
}

// Calibrate measures pairs whose scores lie from 0 to 1.
func Calibrate(pairs []Pair) Calibration {
	var result Calibration
	var sums [calibrationBins]Bin
	total := float64(len(pairs))
	for _, pair := range pairs {
		label := 0.0
		if pair.Duplicate {
			label = 1
		}
		bin := &sums[min(max(int(pair.Score*calibrationBins), 0), calibrationBins-1)]
		bin.Pairs++
		bin.Score += pair.Score
		bin.Duplicates += label
		result.Brier += (pair.Score - label) * (pair.Score - label) / total
	}
	for _, sum := range sums {
		if count := float64(sum.Pairs); count > 0 {
			result.Error += math.Abs(sum.Score-sum.Duplicates) / total
			result.Bins = append(result.Bins, Bin{sum.Pairs, sum.Score / count, sum.Duplicates / count})
		}
	}
	return result
}
