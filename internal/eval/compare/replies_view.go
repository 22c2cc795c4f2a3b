package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"match2/internal/eval/stats"
	"match2/internal/render"
)

func (r *Report) repliesSection() render.Section {
	if r.Traffic == nil {
		return render.Section{}
	}
	section := render.Section{Title: "May a bot reply?", Note: r.repliesMethod(), Conclusion: true}
	answered := render.Plot{Title: "Test queries that get a reply; a dot is a safe minScore", XLabel: "minScore"}
	right := render.Plot{Title: "Replies that are right; the dashed line is your aim", XLabel: "minScore"}
	right.Aim = r.WantedPrecision
	for _, arm := range r.Arms {
		if arm.Replies == nil {
			continue
		}
		section.Findings = append(section.Findings, r.repliesFinding(arm))
		// A service's scores may lie off the axis.
		if !slices.ContainsFunc(arm.Replies.tested, func(p stats.Pair) bool { return p.Score < 0 || p.Score > 1 }) {
			answered.Series = append(answered.Series, arm.series(func(c ReplyCounts) float64 {
				return float64(c.Replies) / float64(r.Counts.Queries)
			}))
			right.Series = append(right.Series, arm.series(func(c ReplyCounts) float64 {
				return float64(c.Right) / float64(c.Replies)
			}))
		}
	}
	if len(answered.Series) > 0 {
		section.Plots = []render.Plot{answered, right}
	}
	return section
}

func (a *ArmReport) series(y func(ReplyCounts) float64) render.Series {
	series := render.Series{Name: a.Name}
	for _, counts := range curveOf(a.Replies.tested) {
		series.Line = append(series.Line, render.Point{X: counts.MinScore, Y: y(counts)})
	}
	if safe := a.Replies.Safe; safe != nil {
		series.Dots = []render.Point{{X: safe.MinScore, Y: y(countAt(safe.MinScore, a.Replies.tested))}}
	}
	return series
}

func (r *Report) repliesMethod() string {
	method := "The bot sends the answer of the best candidate that has one, if that scores at least minScore."
	if !r.Traffic.hasAnswers {
		method = "No candidate has an answer, so the bot points to the best one, if that scores at least minScore."
	}
	method += fmt.Sprintf(" Precision is the share of its replies that are right. Safe means with 95%% confidence.\n"+
		"Any reply to a query without a duplicate is wrong. In the test, %d of the %d queries have none",
		r.Traffic.WithoutDuplicate, r.Counts.Queries)
	if r.Traffic.Hidden > 0 {
		method += fmt.Sprintf(", counting %d whose duplicates were hidden", r.Traffic.Hidden)
	}
	method += "."
	if !r.Traffic.shareIsGiven {
		method += " Give the share among your live queries with --without-duplicate."
	}
	if r.ofPairs {
		method += "\nThese candidates come from a file of pairs. A search may find closer look-alikes."
	}
	return method
}

func (r *Report) repliesFinding(arm *ArmReport) render.Finding {
	precision := fmt.Sprintf("%.6g%% precision", 100*r.WantedPrecision)
	finding := render.Finding{Sentence: arm.Name + ": no minScore is safe for " + precision}
	fewest, rates := stats.FewestForSafe(r.WantedPrecision), cmp.Or(arm.Replies.Safe, arm.Replies.Likely)
	switch {
	case r.Traffic.Untested:
		finding.Evidence = "Too little here shows what it does on a query with no duplicate. " +
			"Add such queries, or candidates that are no duplicates."
	case r.WantedPrecision == 1:
		finding.Evidence = "No sample can show that every reply will be right. Ask for a --precision below 1."
	case rates != nil:
		minScore := strconv.FormatFloat(rates.MinScore, 'f', -1, 64) // It is to be copied, so it has every digit.
		tested := countAt(rates.MinScore, arm.Replies.tested)
		finding.Evidence = fmt.Sprintf("At %s the bot replies to %d of your %d queries, and %d replies are right.",
			minScore, rates.Replies, r.Counts.Queries, rates.Right)
		if r.Traffic.Hidden > 0 {
			finding.Evidence += fmt.Sprintf(" With some duplicates hidden, %d of %d are.", tested.Right, tested.Replies)
		}
		if arm.Replies.Safe == nil {
			finding.Evidence += " That may be luck; label more queries to be sure."
			break
		}
		finding.Class = string(stats.Better)
		finding.Sentence = fmt.Sprintf(
			`%s: "minScore": %s is safe for %s, if at most %d%% of queries have no duplicate`,
			arm.Name, minScore, precision, 100*r.Traffic.WithoutDuplicate/r.Counts.Queries)
	case r.Counts.Queries-r.Traffic.WithoutDuplicate < fewest:
		finding.Evidence = fmt.Sprintf("There are too few queries to tell: it takes at least %d right replies.", fewest)
	default:
		finding.Class = string(stats.Worse)
		finding.Evidence = fmt.Sprintf("No threshold reaches that with %d or more replies.", stats.MinAccepted)
	}
	return finding
}
