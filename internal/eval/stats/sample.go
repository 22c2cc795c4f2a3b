// Package stats measures rankings and decisions against labels, and tests differences for significance.
// The same input always gives the same result.
package stats

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// Alpha is the accepted risk of a false finding. Intervals cover 1 - Alpha.
const Alpha = 0.05

// Unit is what one independent unit, such as a query or a user, adds to a figure of the form
// sum(Part) / sum(Whole). A mean has a Whole of 1; F1 and a rate per query over users fit too.
type Unit struct{ Part, Whole float64 }

func (u *Unit) add(other Unit) {
	u.Part += other.Part
	u.Whole += other.Whole
}

func (u Unit) ratio() float64 {
	if u.Whole == 0 {
		return 0
	}
	return u.Part / u.Whole
}

// Sample holds one figure's units.
type Sample []Unit

// Add appends a unit to the sample of a mean.
func (s *Sample) Add(value float64) { *s = append(*s, Unit{value, 1}) }

// Value is the figure. It is 0 for an empty sample.
func (s Sample) Value() float64 { return s.total().ratio() }

func (s Sample) total() (sum Unit) {
	for _, unit := range s {
		sum.add(unit)
	}
	return sum
}

// Estimate is a figure with its 95% interval.
type Estimate struct {
	Value float64 `json:"value"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

// Bounds writes the interval of a share in points, which are hundredths.
func (e Estimate) Bounds() string { return fmt.Sprintf("%.1f to %.1f", 100*e.Low, 100*e.High) }

// Signed writes a difference of shares in points, with its interval.
func (e Estimate) Signed() string {
	return fmt.Sprintf("%+.1f points (95%% interval %+.1f to %+.1f)", 100*e.Value, 100*e.Low, 100*e.High)
}

// Difference is one figure less another, with the two-sided p-value of their being equal.
type Difference struct {
	Estimate
	P float64 `json:"p"`
}

// Latency sums up times in milliseconds. Each percentile is a time that was measured.
type Latency struct {
	Calls int     `json:"calls"`
	P50   float64 `json:"p50_ms"`
	P95   float64 `json:"p95_ms"`
	P99   float64 `json:"p99_ms"`
}

// LatencyOf returns the zero Latency for no times.
func LatencyOf(milliseconds []float64) Latency {
	if len(milliseconds) == 0 {
		return Latency{}
	}
	sorted := slices.Sorted(slices.Values(milliseconds))
	return Latency{len(sorted), quantile(sorted, 0.5), quantile(sorted, 0.95), quantile(sorted, 0.99)}
}

func quantile(sorted []float64, p float64) float64 {
	return stat.Quantile(p, stat.Empirical, sorted, nil)
}

// Holm corrects p-values that were computed together, so that the chance of any false finding
// among them stays at most Alpha.
func Holm(ps []float64) []float64 {
	sorted := slices.Sorted(slices.Values(ps))
	corrected := make([]float64, len(ps))
	for i, p := range ps {
		for smaller := 0; smaller < len(sorted) && sorted[smaller] <= p; smaller++ {
			corrected[i] = math.Max(corrected[i], math.Min(1, sorted[smaller]*float64(len(ps)-smaller)))
		}
	}
	return corrected
}
