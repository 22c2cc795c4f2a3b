package compare

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"match2/internal/eval/stats"
	"match2/internal/render"
)

const (
	shownExamples   = 5
	shownCandidates = 3 // of each arm
)

var failedExplanation = render.Reason{Code: "failed_explanation", Message: "a score that could not be explained"}

// Example is a query on which arms differ.
type Example struct {
	Query string `json:"query"` // its id
	// Gap is the first arm's lead over the second or, without labels, the arms' disagreement from 0 to 1.
	Gap float64 `json:"gap"`

	position int // among the queries
	section  render.Section
}

// examples returns the queries with the largest gaps above 0, after multiplying by the sign.
func (r *Report) examples(ctx context.Context, sign float64, gap func(query int) float64) (examples []Example) {
	for i, query := range r.Queries {
		if gap := gap(i); sign*gap > 0 {
			examples = append(examples, Example{Query: query.ID, Gap: gap, position: i})
		}
	}
	slices.SortStableFunc(examples, func(a, b Example) int { return cmp.Compare(sign*b.Gap, sign*a.Gap) })
	examples = examples[:min(shownExamples, len(examples))]
	for i, example := range examples {
		query := r.Queries[example.position]
		examples[i].section = render.Section{
			Title:  render.Shorten(render.Line(query.Text), 90) + " (" + query.ID + ")",
			Tables: []render.Table{r.ranksTable(query)}, Folded: r.explanations(ctx, query),
		}
	}
	return examples
}

// disagreement is how little the first arm's top results overlap with the others' or, for lone pairs,
// how far apart they place the pair among all their scores.
func (r *Report) disagreement(ranked bool) func(query int) float64 {
	sorted := map[string][]float64{}
	for _, arm := range r.Arms {
		for _, query := range r.Queries {
			sorted[arm.Name] = append(sorted[arm.Name], query.Scores[arm.Name]...)
		}
		slices.Sort(sorted[arm.Name])
	}
	percentile := func(query QueryReport, arm string) float64 {
		below, _ := slices.BinarySearch(sorted[arm], slices.Max(query.Scores[arm]))
		return float64(below) / float64(len(sorted[arm]))
	}
	return func(i int) float64 {
		var gaps stats.Sample
		query, first := r.Queries[i], r.Arms[0].Name
		for _, other := range r.Arms[1:] {
			if ranked {
				gaps.Add(1 - stats.Agreement(query.order(first), query.order(other.Name), shownCandidates))
			} else {
				gaps.Add(math.Abs(percentile(query, first) - percentile(query, other.Name)))
			}
		}
		return gaps.Value()
	}
}

// ranksTable holds each arm's first results, and the duplicates however far down they are.
func (r *Report) ranksTable(query QueryReport) render.Table {
	table := render.Table{Head: []string{"rank (score)"}}
	for _, arm := range r.Arms {
		table.Head = append(table.Head, arm.Name)
	}
	for _, position := range query.order(r.Arms[0].Name) {
		var cells []string
		name, shown := render.Shorten(render.Line(query.documents[position].Question), 70), query.isDuplicate(position)
		if shown {
			name = "✓ " + name
		}
		for _, arm := range r.Arms {
			rank := 1 + slices.Index(query.order(arm.Name), position)
			cell := fmt.Sprint(rank)
			if arm.Score != nil {
				cell += " (" + render.Score(query.Scores[arm.Name][position]) + ")"
			}
			cells, shown = append(cells, cell), shown || rank <= shownCandidates
		}
		if shown {
			table.Add(name, cells...)
		}
	}
	return table
}

// explanations are those of the first Match² arm: for its first choice and, if that is wrong, for its best duplicate.
func (r *Report) explanations(ctx context.Context, query QueryReport) (sections []render.Section) {
	i := slices.IndexFunc(r.Arms, func(arm *ArmReport) bool { return arm.Explain != nil })
	if i < 0 {
		return nil
	}
	arm, order := r.Arms[i], query.order(r.Arms[i].Name)
	for _, rank := range slices.Compact([]int{0, max(0, slices.IndexFunc(order, query.isDuplicate))}) {
		explanation, err := arm.Explain(ctx, query.Text, query.documents[order[rank]])
		if err != nil {
			r.Problems.Add(failedExplanation, "%s: %v", query.ID, err)
			continue
		}
		section := explanation.Section()
		section.Title = fmt.Sprintf("Why %s gives %s to “%s”",
			arm.Name, render.Score(explanation.Score), render.Shorten(explanation.Question, 70))
		sections = append(sections, section)
	}
	return sections
}
