package reranker

import (
	"math"
	"slices"
	"strings"
)

// sharpness sets the soft mean of a question's wordings between their mean logit (0) and their highest (infinity).
const sharpness = 2.0

// ScoredWordings returns the wordings that count: the first MaxWordings that are not blank, and that differ in more
// than case and spacing from the question and from each other.
func (d Document) ScoredWordings() (wordings []string) {
	if len(d.Wordings) == 0 {
		return nil
	}
	seen := []string{"", foldWording(d.Question)}
	for _, wording := range d.Wordings {
		if len(wordings) == MaxWordings {
			break
		}
		if folded := foldWording(wording); !slices.Contains(seen, folded) {
			seen = append(seen, folded)
			wordings = append(wordings, wording)
		}
	}
	return wordings
}

func foldWording(text string) string {
	return strings.ToLower(strings.Join(strings.Fields(clip(text)), " "))
}

// softMean combines the scores of a question and its wordings. It also returns the index of the highest.
//
// The maximum would favour a question with many wordings. The plain mean would hide the one that matches.
// So the logit is log(mean(exp(sharpness × logit))) / sharpness. For n equal scores that is the same score.
// It is at most log(n) / sharpness below the highest logit.
func softMean(scores []Score) (combined Score, highest int) {
	for i, score := range scores {
		if score.Value > scores[highest].Value {
			highest = i
		}
	}
	combined = scores[highest]
	if len(scores) == 1 || combined.Value <= 0 {
		return combined, highest
	}
	var sum, count float64
	for _, score := range scores {
		// A text that says nothing, such as "(no subject)", scores 0, and is no evidence against the others.
		if score.Value > 0 {
			sum += math.Pow(odds(score.Value)/odds(combined.Value), sharpness)
			count++
		}
	}
	mean := odds(combined.Value) * math.Pow(sum/count, 1/sharpness)
	combined.Value = mean / (1 + mean)
	return combined, highest
}

// odds stay finite where a score has rounded to 1.
func odds(score float64) float64 { return score / max(1-score, 1e-15) }
