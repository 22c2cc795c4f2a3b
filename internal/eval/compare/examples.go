package compare

import (
	"cmp"
	"context"
	"fmt"
	"html/template"
	"math"
	"slices"
	"strings"

	"match2/internal/eval/explain"
	"match2/internal/eval/stats"
	"match2/internal/render"
	"match2/reranker"
)

const (
	shownExamples   = 5
	shownCandidates = 5
)

var failedExplanation = render.Reason{
	Code: "failed_explanation", Message: "an example whose score could not be explained",
}

// Example is a query on which arms differ.
type Example struct {
	Query string `json:"query"` // its id
	// Gap is the first arm's lead over the second or, without labels, the arms' disagreement from 0 to 1.
	Gap float64 `json:"gap"`

	scored       scoredQuery
	explanations []render.Explanation
}

// largest returns the queries with the largest gaps above 0, after multiplying by the sign.
func (r *Report) largest(count int, sign float64, gap func(query int) float64) (examples []Example) {
	for i, query := range r.scored {
		if gap := gap(i); sign*gap > 0 {
			examples = append(examples, Example{Query: query.ID, Gap: gap, scored: query})
		}
	}
	slices.SortStableFunc(examples, func(a, b Example) int { return cmp.Compare(sign*b.Gap, sign*a.Gap) })
	return examples[:min(count, len(examples))]
}

func (r *Report) findWinsAndLosses() {
	if arms := r.comparableArms(); len(arms) > 1 {
		lead := func(query int) float64 { return r.lead(arms[0], arms[1], query) }
		r.Wins, r.Losses = r.largest(shownExamples, 1, lead), r.largest(shownExamples, -1, lead)
	}
}

// findDisagreements averages over every two arms: how little their top results overlap or, for lone
// pairs, how far apart they place the pair among all their scores.
func (r *Report) findDisagreements(ranked bool) {
	sorted := map[string][]float64{}
	for _, arm := range r.Arms {
		for _, query := range r.scored {
			sorted[arm.Name] = append(sorted[arm.Name], query.scores[arm.Name]...)
		}
		slices.Sort(sorted[arm.Name])
	}
	percentile := func(query scoredQuery, arm string) float64 {
		below, _ := slices.BinarySearch(sorted[arm], slices.Max(query.scores[arm]))
		return float64(below) / float64(len(sorted[arm]))
	}
	r.Disagreements = r.largest(2*shownExamples, 1, func(i int) float64 {
		query, sum, armPairs := r.scored[i], 0.0, 0
		for first, a := range r.Arms {
			for _, b := range r.Arms[first+1:] {
				if armPairs++; ranked {
					sum += 1 - stats.Agreement(query.order(a.Name), query.order(b.Name), shownCandidates)
				} else {
					sum += math.Abs(percentile(query, a.Name) - percentile(query, b.Name))
				}
			}
		}
		return sum / float64(max(armPairs, 1))
	})
}

// explainExamples explains the arm's first choice and, if that is wrong, the duplicate that it ranked highest.
func (r *Report) explainExamples(ctx context.Context, arm Arm) {
	for _, examples := range [][]Example{r.Wins, r.Losses, r.Disagreements} {
		for i := range examples {
			example := &examples[i]
			order := example.scored.order(arm.Name)
			positions := []int{order[0]}
			if rank := slices.IndexFunc(order, example.scored.isDuplicate); rank > 0 {
				positions = append(positions, order[rank])
			}
			for _, position := range positions {
				explanation, err := explainScore(ctx, arm, example.scored.Text, example.scored.documents[position])
				if err != nil {
					r.Problems.Add(failedExplanation, "%s: %v", example.Query, err)
					continue
				}
				example.explanations = append(example.explanations, explanation)
			}
		}
	}
}

var explanationPage = render.NewPage(nil, explain.Template)

func explainScore(ctx context.Context, arm Arm, query string, document reranker.Document) (render.Explanation, error) {
	explanation, err := arm.Explain(ctx, query, document)
	if err != nil {
		return render.Explanation{}, err
	}
	explanation.Model = arm.Name
	var body strings.Builder
	err = explanationPage.ExecuteTemplate(&body, "explanation", explanation.View())
	title := fmt.Sprintf("Why %s gives %s to “%s”", arm.Name, render.Score(explanation.Score), document.Question)
	return render.Explanation{Title: title, Body: template.HTML(body.String())}, err
}
