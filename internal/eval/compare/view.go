package compare

import (
	"fmt"
	"slices"

	"match2/internal/eval/stats"
	"match2/internal/render"
)

var metricTitles = map[string]string{ndcg: "nDCG@10", f1: "F1"}

// View words the report for people.
func (r *Report) View() render.Report {
	view := render.Report{Title: "Rerankers compared on " + r.Source, Summary: r.summary(), LeftOut: r.Problems}
	if len(r.Arms) == 1 {
		view.Title = r.Arms[0].Name + " measured on " + r.Source
	}
	view.Sections = []render.Section{r.verdictSection(), r.repliesSection()}
	details := render.Section{Title: "Details"}
	switch r.Metric {
	case ndcg:
		view.Sections = append(view.Sections, r.rankingSection())
		details.Folded = []render.Section{r.decisionSection(), r.breakdownSection()}
	case f1:
		view.Sections = append(view.Sections, r.decisionSection())
	}
	if len(r.Comparisons) > 0 {
		arm, other := r.Comparisons[0].Arm, r.Comparisons[0].Against
		view.Sections = append(view.Sections, exampleSection("Where "+arm+" beats "+other, r.Wins),
			exampleSection("Where "+arm+" loses to "+other, r.Losses))
	}
	for _, example := range r.Disagreements {
		example.section.Title = "The arms disagree on: " + example.section.Title
		view.Sections = append(view.Sections, example.section)
	}
	arms := render.Section{Title: "What each arm is"}
	for _, arm := range r.Arms {
		arms.Quotes = append(arms.Quotes, render.Quote{Label: arm.Name, Text: arm.Description})
	}
	details.Folded = append(details.Folded, arms)
	view.Sections = append(view.Sections, r.speedSection(), details)
	return view
}

func (r *Report) summary() string {
	c := r.Counts
	summary := fmt.Sprintf("Each arm, or way of ranking, got the same %s with %s in all.",
		render.Count(c.Queries, "query", "queries"), render.Count(c.Pairs, "candidate", "candidates"))
	if r.Metric != "" {
		return summary + fmt.Sprintf(" Queries with a duplicate: %d. Duplicates among the candidates: %d of %d.",
			c.WithDuplicate, c.DuplicatesFound, c.Duplicates)
	}
	summary += " There are no labels, so no arm can be called better."
	if len(r.Arms) > 1 && len(r.Disagreements) == 0 {
		summary += " The arms agree on every query."
	}
	return summary
}

func (r *Report) verdictSection() render.Section {
	metric := metricTitles[r.Metric]
	section := render.Section{Title: "Verdict", Conclusion: true}
	section.Note = metric + " runs from 0 to 100 points, and higher is better. " + stats.VerdictTerms
	for _, c := range r.Comparisons {
		lead := c.Differences[r.Metric].Estimate
		figures := fmt.Sprintf("Ahead on %s, behind on %d. %s",
			render.Count(c.Wins, "query", "queries"), c.Losses, metric)
		section.Findings = append(section.Findings, c.Verdict.Finding(c.Arm, c.Against, figures, lead, c.CorrectedP))
		section.Intervals.Title = "The lead of " + c.Arm + " in points of " + metric + ", with 95% intervals"
		section.Intervals.Rows = append(section.Intervals.Rows, c.Verdict.Interval(c.Against, lead))
	}
	return section
}

func (r *Report) rankingSection() render.Section {
	table := render.Table{
		Head: []string{"arm", "nDCG@10", "95% interval", "MRR", "MAP", "Recall@1", "Recall@10"},
		Note: "All run from 0 to 100, over the queries that have a duplicate. nDCG@10 rewards duplicates near the " +
			"top of the first ten. MRR gives 100 for a duplicate in first place, 50 in second, and so on. MAP is " +
			"like MRR, but counts every duplicate. Recall@10 is the share of duplicates among the first ten.\n" +
			"The best possible order of these candidates is below 100 where the search missed a duplicate.",
	}
	add := func(name, interval string, value func(metric string) float64) {
		cells := []string{render.Points(value(ndcg)), interval}
		for _, metric := range []string{"mrr", "map", "recall@1", "recall@10"} {
			cells = append(cells, render.Points(value(metric)))
		}
		table.Add(name, cells...)
	}
	for _, arm := range r.Arms {
		add(arm.Name, arm.Ranking[ndcg].Bounds(), func(metric string) float64 { return arm.Ranking[metric].Value })
	}
	add("(best possible)", render.None, func(metric string) float64 { return r.Ceiling[metric] })
	return render.Section{Title: "Ranking", Tables: []render.Table{table}}
}

func (r *Report) decisionSection() render.Section {
	table := render.Table{
		Head: []string{"arm", "threshold", "accepted", "precision", "recall", "F1", "accuracy"},
		Note: "Every candidate that reaches the threshold is accepted as a duplicate, so these are no thresholds for " +
			"a bot. Precision is the share of accepted pairs that are duplicates, and recall the share of duplicates " +
			"that are accepted. F1 is their harmonic mean. Accuracy is the share of all decisions that are right.\n" +
			"The tuned threshold is that with the highest F1, and each query is judged at one chosen without it.",
	}
	add := func(name string, d *Decisions) {
		if d != nil {
			table.Add(name, render.Score(d.Threshold), fmt.Sprint(d.Accepted),
				render.Points(d.Precision), render.Points(d.Recall), render.Points(d.F1), render.Points(d.Accuracy))
		}
	}
	for _, arm := range r.Arms {
		add(arm.Name+", own threshold", arm.AtThreshold)
		add(arm.Name+", tuned threshold", arm.AtBestF1)
	}
	return render.Section{Title: "Duplicate or not, pair by pair", Tables: []render.Table{table}}
}

func (r *Report) breakdownSection() render.Section {
	table := render.Table{Head: []string{"the duplicate", "queries"}, Note: "Small groups are noisy."}
	for _, arm := range r.Arms {
		table.Head = append(table.Head, arm.Name)
	}
	for i, group := range slices.Concat(r.ByOverlap, r.ByAnswer) {
		if group.Queries == 0 {
			continue
		}
		name, cells := "shares "+group.Name+" of the words", []string{fmt.Sprint(group.Queries)}
		if i >= len(r.ByOverlap) {
			name = "answer " + group.Name
		}
		for _, arm := range r.Arms {
			cells = append(cells, render.Points(*group.Arms[arm.Name].NDCG))
		}
		table.Add(name, cells...)
	}
	return render.Section{Title: "nDCG@10 by kind of duplicate", Tables: []render.Table{table}}
}

func exampleSection(title string, examples []Example) render.Section {
	section := render.Section{Title: title, Note: "Open a query to see each arm's ranks. ✓ marks a duplicate."}
	for _, example := range examples {
		section.Folded = append(section.Folded, example.section)
	}
	return section
}

func (r *Report) speedSection() render.Section {
	table := render.Table{
		Head: []string{"arm", "calls", "median ms", "p95 ms"},
		Note: "The time for one query's candidates, on this machine. 95% of the calls took at most p95. " +
			"Uncached: the model saw every candidate for the first time. Served: over the network.",
	}
	add := func(name string, latency stats.Latency) {
		if latency.Calls > 0 {
			table.Add(name, fmt.Sprint(latency.Calls),
				fmt.Sprintf("%.1f", latency.P50), fmt.Sprintf("%.1f", latency.P95))
		}
	}
	for _, arm := range r.Arms {
		for _, state := range []string{uncached, cached, served} {
			add(arm.Name+", "+state, arm.Latency[state])
		}
	}
	add("(fetching candidates)", r.SearchLatency)
	return render.Section{Title: "Speed", Tables: []render.Table{table}}
}
