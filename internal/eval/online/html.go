package online

import (
	_ "embed"
	"io"
	"slices"

	"match2/internal/eval/stats"
	"match2/internal/render"
)

//go:embed report.html
var reportTemplate string

type pageView struct {
	Summary  string
	Groups   []groupView
	Shadows  render.Table
	Problems render.Tally
}

type groupView struct {
	Title, Period, Warning         string
	Verdicts                       []render.Verdict
	Plots                          []render.Chart
	Traffic, Outcomes, Differences render.Table
}

// WriteHTML writes the report as one page.
func (r *Report) WriteHTML(w io.Writer) error {
	view := pageView{Summary: r.summary(), Shadows: r.shadowTable(), Problems: r.Problems}
	var names []string // An arm has one colour on the whole page.
	for _, g := range r.Groups {
		for _, arm := range g.Arms {
			if !slices.Contains(names, arm.Name) {
				names = append(names, arm.Name)
			}
		}
		group := groupView{
			Title: g.title(), Period: g.period(), Verdicts: g.verdicts(), Plots: g.plots(names),
			Traffic: g.trafficTable(), Outcomes: g.outcomesTable(), Differences: g.differenceTable(),
		}
		if g.Shares != nil && g.Shares.Result == sharesOff {
			group.Warning, group.Traffic.Note = g.Shares.sentence(), ""
		}
		view.Groups = append(view.Groups, group)
	}
	return render.NewReportPage(names, reportTemplate).Execute(w, view)
}

func (g Group) plots(names []string) []render.Chart {
	if len(g.Comparisons) == 0 {
		return nil
	}
	row := func(arm string, e stats.Estimate) render.Interval {
		return render.InPoints(arm, slices.Index(names, arm), e)
	}
	var rates, leads []render.Interval
	for _, arm := range g.Arms {
		if arm.Rates != nil {
			rates = append(rates, row(arm.Name, arm.Rates[chosen]))
		}
	}
	for _, c := range g.Comparisons {
		leads = append(leads, row(c.Arm, c.Differences[chosen].Estimate))
	}
	return []render.Chart{
		render.IntervalChart("How often a result was chosen", "percent of queries, with 95% intervals", rates),
		render.IntervalChart("The lead over "+g.Baseline, "points, with 95% intervals", leads),
	}
}
