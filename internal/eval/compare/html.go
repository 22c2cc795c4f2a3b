package compare

import (
	_ "embed"
	"io"
	"slices"

	"match2/internal/eval/explain"
	"match2/internal/eval/stats"
	"match2/internal/render"
)

//go:embed report.html
var reportTemplate string

// WriteHTML writes the report as one page.
func (r *Report) WriteHTML(w io.Writer) error {
	view := pageView{
		Report: r, Summary: r.summary(), Method: r.method(),
		Ranking: r.rankingTable(), Differences: r.differenceTable(), Decisions: r.decisionTables(), Latency: r.latencyTable(),
	}
	view.OverlapTables, view.AnswerTables = r.breakdownTables()
	view.Plots, view.Replies, view.Verdicts = r.plots(), r.repliesView(), r.verdicts()
	var names []string
	for _, arm := range r.Arms {
		names = append(names, arm.Name)
	}
	var intervals []render.Interval
	for _, c := range r.Comparisons {
		intervals = append(intervals, render.InPoints(c.Against, r.index(c.Against), c.Differences[r.Metric].Estimate))
	}
	if len(r.Comparisons) > 0 {
		first := r.Comparisons[0]
		view.Leads = render.IntervalChart("Differences with 95% intervals", "points of "+r.metricTitle()+" by which "+first.Arm+" is ahead", intervals)
		view.Sections = []sectionView{
			r.section("Largest wins of "+first.Arm+" over "+first.Against, r.Wins, first.Arm, first.Against),
			r.section("Largest losses of "+first.Arm+" to "+first.Against, r.Losses, first.Arm, first.Against),
		}
	} else if r.Metric == "" && len(r.Arms) > 1 {
		view.Sections = []sectionView{r.section("Where the arms disagree most", r.Disagreements, names...)}
	}
	return render.NewReportPage(names, explain.Template, reportTemplate).Execute(w, view)
}

func (r *Report) index(arm string) int {
	return slices.IndexFunc(r.Arms, func(other ArmReport) bool { return other.Name == arm })
}

type pageView struct {
	*Report
	Summary, Method                        string
	Verdicts                               []render.Verdict
	Replies                                repliesView
	Leads                                  render.Chart
	Plots                                  []render.Chart
	Ranking, Differences, Latency          render.Table
	Decisions, OverlapTables, AnswerTables []render.Table
	Sections                               []sectionView
}

type sectionView struct {
	Title    string
	Examples []exampleView
}

type exampleView struct {
	ID, Text     string
	Lists        []listView
	Explanations []explain.View
}

type listView struct {
	Arm, Figure string
	Items       []itemView
}

type itemView struct {
	Rank            int
	Question, Score string
	Duplicate       bool
}

func (r *Report) section(title string, examples []Example, arms ...string) sectionView {
	section := sectionView{Title: title}
	for _, example := range examples {
		view := exampleView{ID: example.Query, Text: example.scored.Text}
		for _, arm := range arms {
			view.Lists = append(view.Lists, r.list(example.scored, arm))
		}
		for _, explanation := range example.explanations {
			view.Explanations = append(view.Explanations, explanation.View())
		}
		section.Examples = append(section.Examples, view)
	}
	return section
}

// list holds an arm's first results, and its first duplicate however far down that is.
func (r *Report) list(query scoredQuery, arm string) listView {
	list, duplicateShown := listView{Arm: arm}, false
	if r.Metric == ndcg {
		list.Figure = "nDCG@10 " + render.Points(ndcgOf(query.ranking(arm)))
	} else if decisions := r.Arms[r.index(arm)].AtBestF1; decisions != nil {
		list.Figure = "accepts from about " + render.Score(decisions.Threshold)
	}
	for i, position := range query.order(arm) {
		duplicate := query.grade(position) > 0
		if i < shownCandidates || duplicate && !duplicateShown {
			score := r.scoreText(query, arm, position)
			list.Items = append(list.Items, itemView{i + 1, query.Candidates[position].Question, score, duplicate})
			duplicateShown = duplicateShown || duplicate
		}
	}
	return list
}

func (r *Report) plots() (plots []render.Chart) {
	var curves, calibrations []render.Series
	for i, arm := range r.Arms {
		if arm.AtBestF1 != nil {
			curves = append(curves, render.Series{Name: arm.Name, Index: i, Points: precisionCurve(slices.Concat(arm.pairs...))})
		}
		if arm.Calibration != nil {
			series := render.Series{Name: arm.Name, Index: i}
			for _, bin := range arm.Calibration.Bins {
				series.Points = append(series.Points, render.Point{X: bin.Score, Y: bin.Duplicates})
			}
			series.Dots = series.Points
			calibrations = append(calibrations, series)
		}
	}
	if len(curves) > 0 {
		plots = append(plots, render.LineChart("Precision and recall as the threshold falls", "recall", "precision", nil, curves))
	}
	if len(calibrations) > 0 {
		plots = append(plots, render.LineChart("Calibration: on the dashed line, a score is a true probability",
			"mean score of a bin of pairs", "share that are duplicates", []render.Point{{X: 0, Y: 0}, {X: 1, Y: 1}}, calibrations))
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
