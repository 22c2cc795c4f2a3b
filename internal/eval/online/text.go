package online

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"

	"match2/internal/eval/stats"
	"match2/internal/render"
)

// WriteText prints the report for a terminal.
func (r *Report) WriteText(w io.Writer) error {
	text := &strings.Builder{}
	summary := render.Count(r.Queries, "query", "queries") + " in the log"
	if r.Outcomes == nil {
		summary += ". Give --outcomes to see how often each arm's results were chosen."
	} else {
		summary += ", " + render.Count(*r.Outcomes, "result", "results") + " chosen. Rates are times 100, with 95% intervals."
	}
	render.Paragraph(text, "", summary)
	for _, group := range r.Groups {
		group.writeText(text)
	}
	r.shadowTable().WriteText(text)
	r.Problems.WriteText(text)
	_, err := io.WriteString(w, text.String())
	return err
}

func (g Group) writeText(w io.Writer) {
	const minute = "2006-01-02 15:04"
	title, note := g.Collection+", experiment "+g.Experiment, ""
	if g.Experiment == "" {
		title, note = g.Collection+", outside experiments", "These queries were not assigned at random, so their models are not compared."
	}
	title += fmt.Sprintf(", %s to %s UTC", g.From.UTC().Format(minute), g.To.UTC().Format(minute))
	traffic := render.Table{Title: title, Head: []string{"arm", "model", "queries", "keys", "share", "wanted", "fallbacks", "p50 ms", "p95 ms"}, Note: note}
	outcomes := render.Table{Title: "What users chose", Head: []string{"arm", "any result", "first result", "MRR"}}
	keys := 0
	for _, arm := range g.Arms {
		keys += arm.Keys
	}
	for _, arm := range g.Arms {
		cells := []string{cmp.Or(strings.Join(arm.Models, " and "), render.None), strconv.Itoa(arm.Queries), render.None, render.None, render.None, strconv.Itoa(arm.Fallbacks)}
		if keys > 0 {
			cells[2], cells[3], cells[4] = strconv.Itoa(arm.Keys), render.Points(float64(arm.Keys)/float64(keys)), render.Points(arm.WantedShare)
		}
		traffic.Add(arm.Name, append(cells, latencyCells(arm.Latency)...)...)
		if arm.Rates != nil {
			outcomes.Add(arm.Name, render.IntervalText(arm.Rates[chosen]), render.IntervalText(arm.Rates[firstChosen]), render.IntervalText(arm.Rates[mrr]))
		}
	}
	if g.Shares != nil {
		traffic.Note = g.Shares.sentence()
	}
	traffic.WriteText(w)
	outcomes.WriteText(w)
	g.writeVerdicts(w)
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

func (g Group) writeVerdicts(w io.Writer) {
	if len(g.Comparisons) > 0 {
		fmt.Fprintln(w, "\nVerdict")
	}
	for _, c := range g.Comparisons {
		sentence := c.Verdict.Sentence(c.Arm, g.Baseline)
		if c.Verdict == Withheld {
			sentence = c.Arm + " against " + g.Baseline + ": no verdict, as the check of the shares failed"
		}
		fmt.Fprintf(w, "  %s\n      any result chosen %s, %s\n", render.Line(sentence), render.Change(c.Differences[chosen].Estimate), render.P(c.CorrectedP))
	}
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
