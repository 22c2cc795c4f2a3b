package compare

import (
	"fmt"
	"slices"
	"strconv"

	"match2/internal/eval/stats"
	"match2/internal/render"
)

func (r *Report) rankingTable() render.Table {
	table := render.Table{Title: "Ranking", Head: []string{"arm"},
		Note: "Over the queries that have a duplicate. The ceiling is the same candidates in their best order."}
	if r.Metric != ndcg {
		return table
	}
	var ceiling []string
	for _, metric := range rankingMetrics {
		table.Head, ceiling = append(table.Head, metric.title), append(ceiling, render.Points(r.Ceiling[metric.key]))
	}
	table.Head, ceiling = slices.Insert(table.Head, 2, "95% interval"), slices.Insert(ceiling, 1, render.None)
	for _, arm := range r.Arms {
		var cells []string
		for _, metric := range rankingMetrics {
			cells = append(cells, render.Points(arm.Ranking[metric.key].Value))
		}
		interval := render.Points(arm.Ranking[ndcg].Low) + " to " + render.Points(arm.Ranking[ndcg].High)
		table.Add(arm.Name, slices.Insert(cells, 1, interval)...)
	}
	table.Add("(ceiling)", ceiling...)
	return table
}

func (r *Report) differenceTable() render.Table {
	table := render.Table{Title: r.Comparisons[0].Arm + " less each other arm", Head: []string{"against"},
		Note: "With 95% intervals, none of them corrected. F1 and accuracy are at each arm's best threshold."}
	var keys []string
	if r.Metric == ndcg {
		for _, metric := range rankingMetrics[:3] {
			keys, table.Head = append(keys, metric.key), append(table.Head, metric.title)
		}
	}
	keys, table.Head = append(keys, f1, accuracy), append(table.Head, "F1", "accuracy")
	for _, comparison := range r.Comparisons {
		cells := slices.Repeat([]string{render.None}, len(keys))
		for i, key := range keys {
			if difference, measured := comparison.Differences[key]; measured {
				cells[i] = difference.SignedPoints()
			}
		}
		table.Add(comparison.Against, cells...)
	}
	return table
}

func (r *Report) decisionTables() []render.Table {
	head := []string{"arm", "threshold", "accepted", "accuracy", "precision", "recall", "F1", "false alarms"}
	const heldOut = "Each query is judged at a threshold chosen without it (5 folds); the one shown was chosen on all."
	own := render.Table{Title: "Duplicate or not, at each arm's own threshold",
		Head: append(slices.Clone(head), "ECE", "Brier"),
		Note: "Only arms whose scores are probabilities. For ECE (expected calibration error) and Brier, " +
			"lower is better."}
	tuned := render.Table{Title: "Duplicate or not, at the threshold with the best F1", Head: head, Note: heldOut}
	precise := render.Table{Title: "The threshold for " + r.wantedPercent() + " precision over all pairs", Head: head,
		Note: fmt.Sprintf("Held out likewise, so the precision may fall short; "+
			"none means that no threshold reaches it with %d or more pairs. "+
			"A pair without a label counts as no duplicate. ", stats.MinAccepted)}
	if r.Counts.WithDuplicate == r.Counts.Queries {
		precise.Note += "Every query here has a duplicate: on new questions, most of which have none, " +
			"precision will be lower."
	} else {
		precise.Note += "False alarms are queries without a duplicate for which a candidate was accepted."
	}
	for _, arm := range r.Arms {
		if arm.AtThreshold != nil {
			own.Add(arm.Name, append(arm.AtThreshold.cells(), render.Points(arm.Calibration.Error),
				render.Points(arm.Calibration.Brier))...)
		}
		if arm.pairs != nil {
			tuned.Add(arm.Name, arm.AtBestF1.cells()...)
			precise.Add(arm.Name, arm.AtPrecision.cells()...)
		}
	}
	return []render.Table{own.WithoutEmptyColumns(), tuned.WithoutEmptyColumns(), precise.WithoutEmptyColumns()}
}

func (d *Decisions) cells() []string {
	if d == nil {
		return append([]string{"none"}, slices.Repeat([]string{render.None}, 6)...)
	}
	precision := render.None
	if d.Accepted > 0 {
		precision = render.Points(d.Precision)
	}
	return []string{
		render.Score(d.Threshold), strconv.Itoa(d.Accepted),
		render.Points(d.Accuracy), precision, render.Points(d.Recall), render.Points(d.F1), optional(d.FalseAlarms),
	}
}

func optional(share *float64) string {
	if share == nil {
		return render.None
	}
	return render.Points(*share)
}

// groupTables returns the deciding figure first.
func (r *Report) groupTables(by string, groups []Group) (tables []render.Table) {
	add := func(title, unit string, count func(Group) int, figure func(GroupFigures) *float64) {
		table, counts := render.Table{Title: title + ", by " + by, Head: []string{"arm"}}, []string{}
		for _, group := range groups {
			table.Head, counts = append(table.Head, group.Name), append(counts, strconv.Itoa(count(group)))
		}
		for _, arm := range r.Arms {
			var cells []string
			for _, group := range groups {
				cells = append(cells, optional(figure(group.Arms[arm.Name])))
			}
			if slices.ContainsFunc(cells, func(cell string) bool { return cell != render.None }) {
				table.Add(arm.Name, cells...)
			}
		}
		if len(table.Rows) > 0 {
			table.Add("("+unit+")", counts...)
			tables = append(tables, table)
		}
	}
	add("nDCG@10", "queries", func(g Group) int { return g.Queries }, func(f GroupFigures) *float64 { return f.NDCG })
	add("Duplicates accepted", "pairs", func(g Group) int { return g.Duplicates },
		func(f GroupFigures) *float64 { return f.DuplicatesAccepted })
	add("Other pairs rejected", "pairs", func(g Group) int { return g.Others },
		func(f GroupFigures) *float64 { return f.OthersRejected })
	return tables
}

func (r *Report) latencyTable() render.Table {
	table := render.Table{Title: "Milliseconds for one query's candidates",
		Head: []string{"arm", "cache", "calls", "p50", "p95", "p99"},
		Note: "One call at a time, on this machine. Uncached: no candidate was encoded before. Cached: all were. " +
			"Served: over the network, whatever the server had cached."}
	add := func(name, state string, latency stats.Latency) {
		if latency.Calls > 0 {
			table.Add(name, state, strconv.Itoa(latency.Calls),
				fmt.Sprintf("%.1f", latency.P50), fmt.Sprintf("%.1f", latency.P95), fmt.Sprintf("%.1f", latency.P99))
		}
	}
	for _, arm := range r.Arms {
		for _, state := range []string{uncached, cached, served} {
			add(arm.Name, state, arm.Latency[state])
		}
	}
	add("(fetching candidates)", served, r.SearchLatency)
	return table
}
