package compare

import (
	"fmt"
	"slices"

	"match2/internal/eval/stats"
	"match2/internal/render"
)

// View words the report for people.
func (r *Report) View() render.Report {
	view := render.Report{Title: "Rerankers compared on " + r.Source, Summary: r.summary(), LeftOut: r.Problems}
	arms := render.Table{Title: "Arms", Head: []string{"arm", "what it is"}}
	for _, arm := range r.Arms {
		view.Arms = append(view.Arms, arm.Name)
		arms.Add(arm.Name, arm.Description)
	}
	view.Sections = slices.Concat(
		[]render.Section{r.verdictSection(), r.repliesSection(), {Tables: []render.Table{r.rankingTable()}}},
		r.exampleSections(view.Arms),
		[]render.Section{
			{Charts: r.plots(), Tables: r.decisionTables()},
			r.breakdownSection(),
			{Tables: []render.Table{r.latencyTable()}, Details: []render.Table{arms}},
		},
	)
	return view
}

func (r *Report) metricTitle() string {
	if r.Metric == ndcg {
		return "nDCG@10"
	}
	return "F1"
}

func (r *Report) summary() string {
	c := r.Counts
	summary := render.Count(c.Queries, "query", "queries") + ", " + render.Count(c.Pairs, "pair", "pairs") + " scored."
	if r.Metric != "" {
		return summary + fmt.Sprintf(" Queries with a duplicate: %d. Duplicates among the candidates: %d of %d. "+
			"Metrics are times 100.", c.WithDuplicate, c.DuplicatesFound, c.Duplicates)
	}
	summary += " There are no labels, so no arm can be called better."
	if len(r.Arms) > 1 && len(r.Disagreements) == 0 {
		summary += " The arms agree on every query."
	}
	return summary
}

func (r *Report) verdictSection() render.Section {
	if len(r.Comparisons) == 0 {
		return render.Section{}
	}
	method := "Intervals are 95% bootstrap intervals over queries. p is from the paired randomization test"
	if count := len(r.Comparisons); count > 1 {
		method += fmt.Sprintf(", with Holm's correction for %d comparisons; the intervals are not corrected", count)
	}
	section := render.Section{
		Title: "Verdict", Note: method + ".", Details: []render.Table{r.differenceTable()}, Conclusion: true,
	}
	var leads []render.Interval
	for _, c := range r.Comparisons {
		lead := c.Differences[r.Metric]
		leads = append(leads, render.Interval{Name: c.Against, Value: lead.Value, Low: lead.Low, High: lead.High})
		section.Verdicts = append(section.Verdicts, render.Verdict{
			Class: string(c.Verdict), Sentence: c.Verdict.Sentence(c.Arm, c.Against),
			Evidence: fmt.Sprintf("%s %s, %s; ahead on %s, behind on %d", r.metricTitle(), lead.SignedPoints(),
				render.P(c.CorrectedP), render.Count(c.Wins, "query", "queries"), c.Losses),
		})
	}
	axis := "points of " + r.metricTitle() + " by which " + r.Comparisons[0].Arm + " is ahead"
	section.Charts = []render.Chart{render.IntervalChart("Differences with 95% intervals", axis, leads)}
	return section
}

func (r *Report) breakdownSection() render.Section {
	section := render.Section{
		Title: "Where the arms differ",
		Note: "A query counts under the duplicate among its candidates: the one that shares most words, or one with " +
			"an answer. Decisions are at each arm's best threshold. Small groups are noisy, and none of this is " +
			"tested for significance.",
	}
	for _, tables := range [][]render.Table{
		r.groupTables("word overlap (Jaccard)", r.ByOverlap), r.groupTables("archived answer", r.ByAnswer),
	} {
		deciding := len(tables)
		if r.Metric == ndcg {
			deciding = min(deciding, 1)
		}
		section.Tables = append(section.Tables, tables[:deciding]...)
		section.Details = append(section.Details, tables[deciding:]...)
	}
	return section
}

func (r *Report) exampleSections(arms []string) []render.Section {
	if len(r.Comparisons) == 0 {
		return []render.Section{{Title: "Where the arms disagree most", Examples: r.examples(r.Disagreements, arms...)}}
	}
	arm, other := r.Comparisons[0].Arm, r.Comparisons[0].Against
	return []render.Section{
		{Title: "Largest wins of " + arm + " over " + other, Examples: r.examples(r.Wins, arm, other), PageOnly: true},
		{Title: "Largest losses of " + arm + " to " + other, Examples: r.examples(r.Losses, arm, other),
			PageOnly: true},
	}
}

func (r *Report) examples(examples []Example, arms ...string) (views []render.Example) {
	for _, example := range examples {
		view := render.Example{ID: example.Query, Text: example.scored.Text, Explanations: example.explanations}
		for _, arm := range r.Arms {
			if slices.Contains(arms, arm.Name) {
				view.Rankings = append(view.Rankings, r.ranking(example.scored, arm))
			}
		}
		views = append(views, view)
	}
	return views
}

// ranking holds an arm's first results, and its first duplicate however far down that is.
func (r *Report) ranking(query scoredQuery, arm ArmReport) render.Ranking {
	ranking, duplicateShown := render.Ranking{Arm: arm.Name}, false
	if r.Metric == ndcg {
		ranking.Figure = "nDCG@10 " + render.Points(ndcgOf(query.ranking(arm.Name)))
	} else if arm.AtBestF1 != nil {
		ranking.Figure = "accepts from about " + render.Score(arm.AtBestF1.Threshold)
	}
	for i, position := range query.order(arm.Name) {
		result := render.Result{
			Rank: i + 1, Text: query.Candidates[position].Question, Duplicate: query.isDuplicate(position),
		}
		if !arm.onlyOrders {
			result.Score = render.Score(query.scores[arm.Name][position])
		}
		if i < shownCandidates || result.Duplicate && !duplicateShown {
			ranking.Results = append(ranking.Results, result)
			duplicateShown = duplicateShown || result.Duplicate
		}
	}
	return ranking
}

func (r *Report) plots() (plots []render.Chart) {
	var curves, calibrations []render.Series
	for _, arm := range r.Arms {
		if arm.AtBestF1 != nil {
			curves = append(curves, render.Series{Name: arm.Name, Points: precisionCurve(slices.Concat(arm.pairs...))})
		}
		if arm.Calibration != nil {
			series := render.Series{Name: arm.Name}
			for _, bin := range arm.Calibration.Bins {
				series.Points = append(series.Points, render.Point{X: bin.Score, Y: bin.Duplicates})
			}
			series.Dots = series.Points
			calibrations = append(calibrations, series)
		}
	}
	if len(curves) > 0 {
		plots = append(plots, render.LineChart("Precision and recall as the threshold falls", "recall", "precision",
			nil, curves))
	}
	if len(calibrations) > 0 {
		plots = append(plots, render.LineChart("Calibration: on the dashed line, a score is a true probability",
			"mean score of a bin of pairs", "share that are duplicates", []render.Point{{X: 0, Y: 0}, {X: 1, Y: 1}},
			calibrations))
	}
	return plots
}

// precisionCurve has a point for each half percent of recall at most.
func precisionCurve(pairs []stats.Pair) (points []render.Point) {
	last := 0.0
	for _, decisions := range stats.Sweep(pairs) {
		if recall := decisions.Recall(); recall >= last+0.005 || recall == 1 && last < 1 {
			points, last = append(points, render.Point{X: recall, Y: decisions.Precision()}), recall
		}
	}
	return points
}
