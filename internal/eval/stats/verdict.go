package stats

// Verdict is a comparison in one word. Its values are part of the JSON reports.
type Verdict string

// The verdicts.
const (
	Better Verdict = "better"
	Worse  Verdict = "worse"
	Same   Verdict = "same"
	TooFew Verdict = "too_few"
)

// minUnitsForSame is needed because a small sample's interval is narrow by luck when few units differ.
const minUnitsForSame = 100

// Judge reads a difference whose p-value has been corrected. Finding no difference is not finding
// that there is none: Same needs the whole interval within the margin.
func Judge(difference Estimate, p float64, units int, margin float64) Verdict {
	switch {
	case p < Alpha && difference.Low > 0:
		return Better
	case p < Alpha && difference.High < 0:
		return Worse
	case units >= minUnitsForSame && -margin <= difference.Low && difference.High <= margin:
		return Same
	}
	return TooFew
}

// Sentence says the verdict on two named arms.
func (v Verdict) Sentence(arm, other string) string {
	switch v {
	case Better, Worse:
		return arm + " is " + string(v) + " than " + other
	case Same:
		return arm + " is about the same as " + other
	default:
		return arm + " against " + other + ": too few queries to tell"
	}
}
