package online

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"match2/internal/eval/stats"
	"match2/internal/render"
)

// This file words the report once, for both the terminal and the page.

func (r *Report) summary() string {
	summary := render.Count(r.Queries, "query", "queries") + " in the log"
	if r.Outcomes == nil {
		return summary + ". Give --outcomes to see how often each arm's results were chosen."
	}
	return summary + ", " + render.Count(*r.Outcomes, "result", "results") + " chosen. Rates are times 100, with 95% intervals."
}

func (g Group) title() string {
	if g.Experiment == "" {
		return g.Collection + ", outside experiments"
	}
	return g.Collection + ", experiment " + g.Experiment
}

func (g Group) period() string {
	const minute = "2006-01-02 15:04"
	return fmt.Sprintf("%s to %s UTC", g.From.UTC().Format(minute), g.To.UTC().Format(minute))
}

func (g Group) trafficTable() render.Table {
	table := render.Table{
		Title: "Traffic", Head: []string{"arm", "model", "queries", "keys", "share", "wanted", "fallbacks", "empty", "p50 ms", "p95 ms"},
		Note: "These queries were not assigned at random, so their models are not compared.",
	}
	if g.Shares != nil {
		table.Note = g.Shares.sentence()
	}
	keys := 0
	for _, arm := range g.Arms {
		keys += arm.Keys
	}
	for _, arm := range g.Arms {
		cells := []string{arm.rankedBy(), strconv.Itoa(arm.Queries), render.None, render.None, render.None, strconv.Itoa(arm.Fallbacks), strconv.Itoa(arm.Empty)}
		if keys > 0 {
			cells[2], cells[3], cells[4] = strconv.Itoa(arm.Keys), render.Points(float64(arm.Keys)/float64(keys)), render.Points(arm.WantedShare)
		}
		table.Add(arm.Name, append(cells, latencyCells(arm.Latency)...)...)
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
			table.Add(arm.Name, render.IntervalText(arm.Rates[chosen]), render.IntervalText(arm.Rates[firstChosen]), render.IntervalText(arm.Rates[mrr]))
		}
	}
	return table
}

func (g Group) differenceTable() render.Table {
	table := render.Table{Title: "Each arm less " + g.Baseline, Head: []string{"arm", "any result", "first result", "MRR"},
		Note: "With 95% intervals, none of them corrected. Only the first column decides."}
	for _, c := range g.Comparisons {
		table.Add(c.Arm, render.Change(c.Differences[chosen].Estimate), render.Change(c.Differences[firstChosen].Estimate), render.Change(c.Differences[mrr].Estimate))
	}
	return table
}

func (g Group) verdicts() (verdicts []render.Verdict) {
	for _, c := range g.Comparisons {
		sentence := c.Verdict.Sentence(c.Arm, g.Baseline)
		if c.Verdict == Withheld {
			sentence = c.Arm + " against " + g.Baseline + ": no verdict, as the check of the shares failed"
		}
		evidence := fmt.Sprintf("any result chosen %s, %s", render.Change(c.Differences[chosen].Estimate), render.P(c.CorrectedP))
		verdicts = append(verdicts, render.Verdict{Class: string(c.Verdict), Sentence: sentence, Evidence: evidence})
	}
	return verdicts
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
		return "WARNING: the shares do not fit the weights (" + render.P(c.P) + "). Look for an arm whose queries fail: those are not logged."
	case c.Result == sharesTooFew:
		return "There are too few keys to check the shares."
	}
	return "The shares fit the weights (" + render.P(c.P) + ")."
}

func (r *Report) shadowTable() render.Table {
	table := render.Table{
		Title: "Shadow rankings",
		Head:  []string{"collection", "shadow", "shown", "queries", "same first", "overlap", "p50 ms", "p95 ms", "MRR change"},
		Note: "Overlap is that of the first five results. The change in MRR is over the queries with a chosen result. " +
			"Users choose what they see first, so it is biased against the shadow: only an experiment gives a verdict.",
	}
	for _, s := range r.Shadows {
		change := render.None
		if s.MRRChange != nil {
			change = render.Change(*s.MRRChange)
		}
		cells := []string{s.Model, s.ShownModel, strconv.Itoa(s.Queries), render.Points(s.SameFirst.Value), render.Points(s.Overlap.Value)}
		table.Add(s.Collection, append(append(cells, latencyCells(s.Latency)...), change)...)
	}
	return table
}
