package online

import (
	"cmp"
	"fmt"
	"strings"

	"match2/internal/eval/stats"
	"match2/internal/render"
)

const mrrTerm = "MRR (mean reciprocal rank) gives a query 100 for a click on the first result, 50 on the second, " +
	"33 on the third, and 0 for none."

// View words the report for people. It calls a key a user, and a chosen result a click.
func (r *Report) View() render.Report {
	view := render.Report{Title: "Experiments on live queries", LeftOut: r.Problems}
	view.Summary = "The log has " + render.Count(r.Queries, "query", "queries")
	switch {
	case r.Outcomes == nil:
		view.Summary += ". Give --outcomes to see how often each arm's results were clicked."
	case *r.Outcomes == 0:
		view.Summary += ". Nobody has clicked a result yet."
	default:
		view.Summary += ", with " + render.Count(*r.Outcomes, "click", "clicks") + " on their results."
	}
	for _, group := range r.Groups {
		view.Sections = append(view.Sections, group.section())
	}
	view.Sections = append(view.Sections, r.shadowSection())
	return view
}

func (g *Group) section() render.Section {
	const minute = "2006-01-02 15:04"
	section := render.Section{Title: fmt.Sprintf("%s in %s, %s to %s UTC", cmp.Or(g.Experiment, "Outside experiments"),
		g.Collection, g.From.UTC().Format(minute), g.To.UTC().Format(minute))}
	if clicks := g.clicksTable(); len(clicks.Rows) > 0 {
		section.Tables = append(section.Tables, clicks)
	}
	section.Tables = append(section.Tables, g.trafficTable())
	switch {
	case g.Shares == nil:
		section.Note = "These queries were not assigned at random, so their models are not compared."
	case g.Shares.KeysInSeveralArms > 0:
		section.Warning = render.Count(g.Shares.KeysInSeveralArms, "user", "users") + " came in more than one arm, " +
			"as happens when the arms are put in another order. Start again under a new name for the experiment."
	case g.Shares.Result == sharesOff:
		section.Warning = "The arms did not get their planned shares of the users (" + render.P(g.Shares.P) + "). " +
			"Look for an arm whose queries fail: those are not logged."
	}
	if len(g.Comparisons) == 0 {
		return section
	}
	section.Note = stats.VerdictTerms + " That holds only if the experiment's length was fixed beforehand."
	section.Intervals.Title = "Click rate against " + g.Baseline + ", in points, with 95% intervals"
	for _, c := range g.Comparisons {
		lead := c.Differences[chosen].Estimate
		finding := c.Verdict.Finding(c.Arm, g.Baseline, "Click rate", lead, c.CorrectedP)
		if c.Verdict == Withheld {
			finding.Sentence = c.Arm + " against " + g.Baseline + ": no verdict"
			finding.Evidence = "The arms did not get comparable users; see the warning."
		}
		section.Findings = append(section.Findings, finding)
		section.Intervals.Rows = append(section.Intervals.Rows, c.Verdict.Interval(c.Arm, lead))
	}
	return section
}

func (g *Group) clicksTable() render.Table {
	table := render.Table{
		Title: "Clicks",
		Head:  []string{"arm", "queries", "clicked", "click rate", "95% interval", "first result", "MRR"},
		Note: "An arm is one of the rankings on test. Clicked counts the queries on which any result was clicked or " +
			"accepted. First result is the rate for the top result alone.\n" + mrrTerm,
	}
	for _, arm := range g.Arms {
		if rates := arm.Rates; rates != nil {
			table.Add(arm.Name, fmt.Sprint(arm.Queries), fmt.Sprint(arm.Chosen), render.Percent(rates[chosen].Value),
				rates[chosen].Bounds(), render.Percent(rates[firstChosen].Value), render.Points(rates[mrr].Value))
		}
	}
	return table
}

func (g *Group) trafficTable() render.Table {
	table := render.Table{
		Title: "Traffic",
		Head:  []string{"arm", "model", "queries", "users", "planned", "failed", "empty", "median ms", "p95 ms"},
		Note: "Users are distinct experiment keys, and planned is how many the arm's weight should give it. " +
			"A failed query kept the search's order. On an empty one, no result reached minScore. " +
			"95% of the reranks took at most p95.",
	}
	keys := 0
	for _, arm := range g.Arms {
		keys += arm.Keys
	}
	for _, arm := range g.Arms {
		users, planned := render.None, render.None
		if keys > 0 {
			users, planned = fmt.Sprint(arm.Keys), fmt.Sprintf("%.0f", arm.WantedShare*float64(keys))
		}
		table.Add(arm.Name, cmp.Or(strings.Join(arm.Models, " and "), "none"), fmt.Sprint(arm.Queries), users, planned,
			fmt.Sprint(arm.Fallbacks), fmt.Sprint(arm.Empty),
			fmt.Sprintf("%.1f", arm.Latency.P50), fmt.Sprintf("%.1f", arm.Latency.P95))
	}
	return table
}

func (r *Report) shadowSection() render.Section {
	if len(r.Shadows) == 0 {
		return render.Section{}
	}
	table := render.Table{
		Head: []string{"shadow", "shown", "collection", "queries", "same first", "overlap", "median ms", "MRR change"},
		Note: "A shadow model ranked the same queries, unseen. Overlap is that of the first five results.\n" + mrrTerm +
			" Users click what they see first, which favours the model shown, so only an experiment gives a verdict.",
	}
	for _, s := range r.Shadows {
		change := render.None
		if s.MRRChange != nil {
			change = s.MRRChange.Signed()
		}
		table.Add(s.Model, s.ShownModel, s.Collection, fmt.Sprint(s.Queries), render.Percent(s.SameFirst.Value),
			render.Percent(s.Overlap.Value), fmt.Sprintf("%.1f", s.Latency.P50), change)
	}
	return render.Section{Title: "Shadow rankings", Tables: []render.Table{table}}
}
