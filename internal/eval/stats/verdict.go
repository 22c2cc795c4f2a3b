package stats

import "match2/internal/render"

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

// VerdictTerms explains the figures of a Finding to a reader.
const VerdictTerms = "The interval is where the true difference probably lies. " +
	"p is the chance of so large a difference between arms that are equally good, allowing for the number of arms. " +
	"An arm is called better or worse only if p is below 0.05 and the interval does not include 0."

// Finding words the verdict on two named arms. Its evidence starts with figures, and gives the reason for a lack
// of verdict.
func (v Verdict) Finding(arm, other, figures string, difference Estimate, p float64) render.Finding {
	sentence, reason := arm+" against "+other+": too few queries to tell", ""
	switch {
	case v == Better || v == Worse:
		sentence = arm + " is " + string(v) + " than " + other
	case v == Same:
		sentence, reason = arm+" is about the same as "+other, " Any difference is too small to matter."
	case difference.Low > 0 || difference.High < 0:
		reason = " That p is too high to rule out luck."
	case p < Alpha:
		reason = " p is low, but the interval still includes 0. They can disagree on few queries, and both must pass."
	default:
		reason = " The interval includes 0, so either may be the better one."
	}
	evidence := figures + ": " + difference.Signed() + ", " + render.P(p) + "." + reason
	return render.Finding{Class: string(v), Sentence: sentence, Evidence: evidence}
}

// Interval is a difference for a chart, in the verdict's colour.
func (v Verdict) Interval(name string, e Estimate) render.Interval {
	return render.Interval{Name: name, Class: string(v), Value: e.Value, Low: e.Low, High: e.High}
}
