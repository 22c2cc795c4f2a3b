package compare

import (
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
	section := render.Section{
		Title: "May a bot reply?", Note: r.repliesMethod(), Charts: r.repliesPlots(), Conclusion: true,
	}
	for _, arm := range r.Arms {
		if arm.Replies != nil {
			section.Verdicts = append(section.Verdicts, r.repliesVerdict(arm))
		}
	}
	return section
}

func (r *Report) wantedPercent() string { return fmt.Sprintf("%.6g%%", 100*r.WantedPrecision) }

func (r *Report) repliesMethod() string {
	method := fmt.Sprintf("The bot answers with a query's best candidate, if that scores at least minScore. "+
		"A minScore is safe if, with 95%% confidence, at least %s of the replies are right. "+
		"Queries with no duplicate: %d of %d",
		r.wantedPercent(), r.Traffic.WithoutDuplicate, r.Counts.Queries)
	if r.Traffic.Hidden > 0 {
		method += fmt.Sprintf(", counting %d whose duplicates were taken out of their candidates", r.Traffic.Hidden)
	}
	method += ". If more of your live queries have none, give their share with --without-duplicate."
	if r.ofPairs {
		method += " The candidates here are those of a file of pairs; a search may find closer look-alikes."
	}
	return method
}

func (r *Report) repliesVerdict(arm ArmReport) render.Verdict {
	if safe := arm.Replies.Safe; safe != nil {
		return render.Verdict{
			Class: string(stats.Better),
			Sentence: fmt.Sprintf(`%s: "minScore": %s is safe for %s precision`, arm.Name, safe.minScoreText(),
				r.wantedPercent()),
			Evidence: "It " + safe.text(),
		}
	}
	verdict := render.Verdict{
		Class:    string(stats.TooFew),
		Sentence: fmt.Sprintf("%s: no minScore is safe for %s precision", arm.Name, r.wantedPercent()),
	}
	fewest, likely := stats.FewestForSafe(r.WantedPrecision), arm.Replies.Likely
	switch {
	case r.Traffic.Untested:
		verdict.Evidence = "Nothing here shows what it does on a query with no duplicate. " +
			"Add such queries, or candidates that are no duplicates."
	case r.WantedPrecision == 1:
		verdict.Evidence = "No sample can show that every reply will be right. Ask for a --precision below 1."
	case likely != nil:
		verdict.Evidence = fmt.Sprintf("At %s it %s That may be luck; label more queries to be sure.",
			likely.minScoreText(), likely.text())
	case r.Counts.Queries < fewest:
		verdict.Evidence = fmt.Sprintf("There are too few queries to tell: it takes at least %d right replies.", fewest)
	default:
		verdict.Class = string(stats.Worse)
		verdict.Evidence = fmt.Sprintf("No threshold reaches that precision on these queries with %d or more replies.",
			stats.MinAccepted)
	}
	return verdict
}

// minScoreText has every digit, as it is to be copied into the settings.
func (c ReplyCounts) minScoreText() string { return strconv.FormatFloat(c.MinScore, 'f', -1, 64) }

func (r *ReplyRates) text() string {
	percent := func(e stats.Estimate) string {
		return fmt.Sprintf("%s%% [%s, %s]", render.Points(e.Value), render.Points(e.Low), render.Points(e.High))
	}
	return fmt.Sprintf("answers %s of the queries, and %d of those %d replies are right: %s.", percent(r.Answered),
		r.Right, r.Replies, percent(r.Precision))
}

func (r *Report) repliesPlots() (plots []render.Chart) {
	threshold := func(c ReplyCounts) float64 { return c.MinScore }
	answered := func(c ReplyCounts) float64 { return float64(c.Replies) / float64(r.Counts.Queries) }
	right := func(c ReplyCounts) float64 { return float64(c.Right) / float64(c.Replies) }
	wanted := []render.Point{{X: 0, Y: r.WantedPrecision}, {X: 1, Y: r.WantedPrecision}}
	plot := func(title, xLabel, yLabel string, guide []render.Point, x, y func(ReplyCounts) float64) {
		var all []render.Series
		for _, arm := range r.Arms {
			if arm.Replies == nil {
				continue
			}
			series := render.Series{Name: arm.Name}
			for _, counts := range arm.Replies.Curve {
				series.Points = append(series.Points, render.Point{X: x(counts), Y: y(counts)})
			}
			if safe := arm.Replies.Safe; safe != nil {
				series.Dots = []render.Point{{X: x(safe.ReplyCounts), Y: y(safe.ReplyCounts)}}
			}
			// A service's scores may lie off the axis.
			offAxis := func(p render.Point) bool { return p.X < 0 || p.X > 1 }
			if len(series.Points) > 0 && !slices.ContainsFunc(series.Points, offAxis) {
				all = append(all, series)
			}
		}
		if len(all) > 0 {
			plots = append(plots, render.LineChart(title, xLabel, yLabel, guide, all))
		}
	}
	plot("How many queries are answered; a dot is a safe minScore", "minScore", "share of queries answered", nil,
		threshold, answered)
	plot("How many replies are right; the dashed line is the wanted precision", "minScore",
		"share of replies that are right", wanted, threshold, right)
	plot("Precision as more are answered", "share of queries answered", "share of replies that are right", wanted,
		answered, right)
	return plots
}
