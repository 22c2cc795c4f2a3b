package stats

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

// Rate gives a figure between 0 and 1 its interval, in one pass over the units. It is Wilson's
// interval at the sample size that the units' variance is worth, so it stays honest at 0 and at 1.
func Rate(sample Sample) Estimate {
	value, size := sample.Value(), float64(len(sample))
	if size == 0 {
		return Estimate{High: 1}
	}
	if variance := sample.variance(); variance > 0 {
		size = math.Min(value*(1-value)/variance, sample.total().Whole)
	}
	return wilson(value, size)
}

// Proportion gives a count out of one or more independent trials Wilson's interval.
func Proportion(count, trials int) Estimate { return wilson(share(count, trials), float64(trials)) }

func wilson(value, size float64) Estimate {
	z := distuv.UnitNormal.Quantile(1 - Alpha/2)
	centre := value + z*z/(2*size)
	reach := z * math.Sqrt(value*(1-value)/size+z*z/(4*size*size))
	scale := 1 + z*z/size
	return Estimate{value, math.Max(0, (centre-reach)/scale), math.Min(1, (centre+reach)/scale)}
}

// Independent compares two figures between 0 and 1 that were measured on different units: a less b.
// The p-value is Welch's, on the delta method's variances. The interval is Newcombe's, from the two Rates.
func Independent(a, b Sample) Difference {
	left, right := Rate(a), Rate(b)
	gap := left.Value - right.Value
	difference := Difference{P: 1, Estimate: Estimate{
		Value: gap,
		Low:   gap - math.Hypot(left.Value-left.Low, right.High-right.Value),
		High:  gap + math.Hypot(left.High-left.Value, right.Value-right.Low),
	}}
	if len(a) < 2 || len(b) < 2 {
		return difference
	}
	switch va, vb := a.variance(), b.variance(); {
	case va+vb > 0:
		// Three users who all clicked show no variance, but their rate is not certain. Such an arm gets
		// the variance that it would have if the arms were alike.
		both := slices.Concat(a, b)
		perUnit := both.variance() * float64(len(both))
		va, vb = cmp.Or(va, perUnit/float64(len(a))), cmp.Or(vb, perUnit/float64(len(b)))
		freedom := (va + vb) * (va + vb) / (va*va/float64(len(a)-1) + vb*vb/float64(len(b)-1))
		difference.P = 2 * distuv.StudentsT{Sigma: 1, Nu: freedom}.Survival(math.Abs(gap)/math.Sqrt(va+vb))
	case gap != 0: // The arms do not overlap at all; this bounds the chance of such a split.
		difference.P = math.Exp2(1 - float64(min(len(a), len(b))))
	}
	return difference
}

// variance is that of the sample's Value.
func (s Sample) variance() float64 {
	total, size := s.total(), float64(len(s))
	if size < 2 || total.Whole == 0 {
		return 0
	}
	squares := 0.0
	for _, unit := range s {
		residual := unit.Part - total.ratio()*unit.Whole
		squares += residual * residual
	}
	return squares * size / (size - 1) / (total.Whole * total.Whole)
}

// SharesP is the p-value of Pearson's test that counts were drawn with the given shares. It is not
// valid when fewer than five of some count are expected.
func SharesP(counts []int, shares []float64) (p float64, valid bool) {
	total := 0
	for _, count := range counts {
		total += count
	}
	statistic, freedom, valid := 0.0, -1.0, true
	for i, count := range counts {
		expected := shares[i] * float64(total)
		if shares[i] == 0 && count > 0 {
			return 0, true
		}
		if expected > 0 {
			valid = valid && expected >= 5
			statistic += (float64(count) - expected) * (float64(count) - expected) / expected
			freedom++
		}
	}
	if freedom < 1 {
		return 1, total > 0
	}
	return distuv.ChiSquared{K: freedom}.Survival(statistic), valid
}
