package online

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"match2/internal/eval/stats"
	"match2/internal/render"
)

// View words the report for people.
func (r *Report) View() render.Report {
	view := render.Report{Title: "Experiments on live queries", Summary: r.summary(), LeftOut: r.Problems}
	for _, g := range r.Groups {
		for _, arm := range g.Arms {
			if !slices.Contains(view.Arms, arm.Name) {
				view.Arms = append(view.Arms, arm.Name)
			}
		}
		view.Sections = append(view.Sections, g.trafficSection(), g.verdictSection())
	}
	view.Sections = append(view.Sections, render.Section{Tables: []render.Table{r.shadowTable()}})
	return view
}

func (r *Report) summary() string {
	summary := render.Count(r.Queries, "query", "queries") + " in the log"
	if r.Outcomes == nil {
		return summary + ". Give --outcomes to see how often each arm's results were chosen."
	}
	return summary + ", " + render.Count(*r.Outcomes, "result", "results") +
		" chosen. Rates are times 100, with 95% intervals."
}

func (g Group) title() string {
	const minute = "2006-01-02 15:04"
	kind := "outside experiments"
	if g.Experiment != "" {
		kind = "experiment " + g.Experiment
	}
	return fmt.Sprintf("%s, %s, %s to %s UTC", g.Collection, kind, g.From.UTC().Format(minute),
		g.To.UTC().Format(minute))
}

func (g Group) trafficSection() render.Section {
	section := render.Section{Title: g.title(), Tables: []render.Table{g.trafficTable(), g.outcomesTable()}}
	switch {
	case g.Shares == nil:
		section.Note = "These queries were not assigned at random, so their models are not compared."
	case g.Shares.Result == sharesOff:
		section.Warning = g.Shares.sentence()
	default:
		section.Note = g.Shares.sentence()
	}
	return section
}

func (g Group) trafficTable() render.Table {
	table := render.Table{
		Title: "Traffic",
		Head:  []string{"arm", "model", "queries", "keys", "share", "wanted", "fallbacks", "empty", "p50 ms", "p95 ms"},
	}
	keys := 0
	for _, arm := range g.Arms {
		keys += arm.Keys
	}
	for _, arm := range g.Arms {
		assigned := []string{render.None, render.None, render.None}
		if keys > 0 {
			share := float64(arm.Keys) / float64(keys)
			assigned = []string{strconv.Itoa(arm.Keys), render.Points(share), render.Points(arm.WantedShare)}
		}
		table.Add(arm.Name, slices.Concat([]string{arm.rankedBy(), strconv.Itoa(arm.Queries)}, assigned,
			[]string{strconv.Itoa(arm.Fallbacks), strconv.Itoa(arm.Empty)}, latencyCells(arm.Latency))...)
	}
	return table
}

func (a Arm) rankedBy() string {
	names := a.Models
	if a.SearchOrder {
		names = append([]string{"(search order)"}, names...)
	}
	return cmp.Or(strings.Join(names, " and "), render.None)
}

func (g Group) outcomesTable() render.Table {
	table := render.Table{Title: "What users chose", Head: []string{"arm", "any result", "first result", "MRR"}}
	for _, arm := range g.Arms {
		if arm.Rates != nil {
			table.Add(arm.Name, arm.Rates[chosen].Points(), arm.Rates[firstChosen].Points(), arm.Rates[mrr].Points())
		}
	}
	return table
}

func (g Group) verdictSection() render.Section {
	section := render.Section{
		Title: "Verdict",
		Note: "All queries of one key count as one unit. p is from Welch's test, with Holm's correction for the " +
			"number of arms. It holds only if the experiment's length was fixed beforehand.",
	}
	differences := render.Table{
		Title: "Each arm less " + g.Baseline, Head: []string{"arm", "any result", "first result", "MRR"},
		Note: "With 95% intervals, none of them corrected. Only the first column decides.",
	}
	var rates, leads []render.Interval
	for _, arm := range g.Arms {
		if rate, measured := arm.Rates[chosen]; measured {
			rates = append(rates, render.Interval{Name: arm.Name, Value: rate.Value, Low: rate.Low, High: rate.High})
		}
	}
	for _, c := range g.Comparisons {
		lead, sentence := c.Differences[chosen], c.Verdict.Sentence(c.Arm, g.Baseline)
		if c.Verdict == Withheld {
			sentence = c.Arm + " against " + g.Baseline + ": no verdict, as the check of the shares failed"
		}
		section.Verdicts = append(section.Verdicts, render.Verdict{
			Class: string(c.Verdict), Sentence: sentence,
			Evidence: fmt.Sprintf("any result chosen %s, %s", lead.SignedPoints(), render.P(c.CorrectedP)),
		})
		leads = append(leads, render.Interval{Name: c.Arm, Value: lead.Value, Low: lead.Low, High: lead.High})
		differences.Add(c.Arm,
			lead.SignedPoints(), c.Differences[firstChosen].SignedPoints(), c.Differences[mrr].SignedPoints())
	}
	section.Details = []render.Table{differences}
	section.Charts = []render.Chart{
		render.IntervalChart("How often a result was chosen", "percent of queries, with 95% intervals", rates),
		render.IntervalChart("The lead over "+g.Baseline, "points, with 95% intervals", leads),
	}
	return section
}

func latencyCells(latency stats.Latency) []string {
	if latency.Calls == 0 {
		return []string{render.None, render.None}
	}
	return []string{fmt.Sprintf("%.1f", latency.P50), fmt.Sprintf("%.1f", latency.P95)}
}

func (c SharesCheck) sentence() string {
	switch {
	case c.KeysInSeveralArms > 0:
		return fmt.Sprintf("WARNING: %s came in more than one arm, as happens when the arms are put in another order. "+
			"Start again under a new name for the experiment.", render.Count(c.KeysInSeveralArms, "key", "keys"))
	case c.Result == sharesOff:
		return "WARNING: the shares do not fit the weights (" + render.P(c.P) +
			"). Look for an arm whose queries fail: those are not logged."
	case c.Result == sharesTooFew:
		return "There are too few keys to check the shares."
	}
	return "The shares fit the weights (" + render.P(c.P) + ")."
}

func (r *Report) shadowTable() render.Table {
	table := render.Table{
		Title: "Shadow rankings",
		Head: []string{
			"collection", "shadow", "shown", "queries", "same first", "overlap", "p50 ms", "p95 ms", "MRR change",
		},
		Note: "Overlap is that of the first five results. The change in MRR is over the queries with a " +
			"chosen result. Users choose what they see first, so it is biased against the shadow: " +
			"only an experiment gives a verdict.",
	}
	for _, s := range r.Shadows {
		change := render.None
		if s.MRRChange != nil {
			change = s.MRRChange.SignedPoints()
		}
		cells := []string{
			s.Model, s.ShownModel, strconv.Itoa(s.Queries), render.Points(s.SameFirst.Value),
			render.Points(s.Overlap.Value),
		}
		table.Add(s.Collection, append(append(cells, latencyCells(s.Latency)...), change)...)
	}
	return table
}
