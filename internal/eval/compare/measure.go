package compare

import (
	"context"
	"maps"
	"slices"

	"match2/internal/eval/stats"
)

// Names of metrics in JSON.
const (
	ndcg     = "ndcg@10"
	f1       = "f1"
	accuracy = "accuracy"
)

// margin is the widest difference that still counts as about the same: two points.
const margin = 0.02

var rankingMetrics = map[string]func(stats.Ranking) float64{
	ndcg:        func(r stats.Ranking) float64 { return r.NDCG(10) },
	"mrr":       stats.Ranking.ReciprocalRank,
	"map":       stats.Ranking.AveragePrecision,
	"recall@1":  func(r stats.Ranking) float64 { return r.Recall(1) },
	"recall@10": func(r stats.Ranking) float64 { return r.Recall(10) },
}

// Comparison is the first arm against another.
type Comparison struct {
	Arm     string        `json:"arm"`
	Against string        `json:"against"`
	Verdict stats.Verdict `json:"verdict"`
	// CorrectedP is that of the report's Metric, after Holm's correction for the number of comparisons.
	CorrectedP float64 `json:"corrected_p"`
	Wins       int     `json:"wins"` // in queries
	Losses     int     `json:"losses"`
	// Differences are by metric, and not corrected. F1 and accuracy are as in ArmReport.AtBestF1.
	Differences map[string]stats.Difference `json:"differences"`
}

func (r *Report) measure(ctx context.Context, e Experiment) {
	lists := 0
	for _, query := range r.Queries {
		r.Counts.Queries++
		r.Counts.WithDuplicate += min(len(query.Duplicates), 1)
		r.Counts.Pairs += len(query.Candidates)
		r.Counts.Duplicates += len(query.Duplicates)
		r.Counts.DuplicatesFound += query.found()
		if len(query.Candidates) > 1 {
			lists++
		}
	}
	for _, arm := range r.Arms {
		arm.measureLatency(ctx, r.Queries)
	}
	ranked := !r.ofPairs || 2*lists > len(r.Queries) // Lone pairs have no order to measure.
	if !e.Set.Labelled {
		r.Disagreements = r.examples(ctx, 1, r.disagreement(ranked))
		return
	}
	r.Metric, r.Traffic = f1, trafficOf(r.Queries, e)
	if ranked && r.Counts.WithDuplicate > 0 {
		r.measureRanking()
	}
	for _, arm := range r.Arms {
		if arm.Score != nil {
			arm.measureDecisions(r.Queries, e.Precision)
			arm.Replies = r.Traffic.replies(r.Queries, arm.Name, e.Precision)
		}
	}
	r.breakDown()
	arms := slices.DeleteFunc(slices.Clone(r.Arms), func(arm *ArmReport) bool { return arm.samples[r.Metric] == nil })
	if len(arms) > 1 {
		r.compareArms(arms[0], arms[1:])
		lead := func(query int) float64 { return r.figure(arms[0], query) - r.figure(arms[1], query) }
		r.Wins, r.Losses = r.examples(ctx, 1, lead), r.examples(ctx, -1, lead)
	}
}

func (q QueryReport) ranking(arm string) stats.Ranking {
	ranking := stats.Ranking{Judged: slices.Collect(maps.Values(q.grades))}
	for _, position := range q.order(arm) {
		ranking.Grades = append(ranking.Grades, q.grades[q.Candidates[position]])
	}
	return ranking
}

// measureRanking leaves out the queries that have no duplicate, for which every order is as good.
func (r *Report) measureRanking() {
	r.Metric, r.Ceiling = ndcg, map[string]float64{}
	for _, arm := range r.Arms {
		arm.Ranking = map[string]stats.Estimate{}
		for name, metric := range rankingMetrics {
			var sample, ceiling stats.Sample
			for _, query := range r.Queries {
				if len(query.Duplicates) > 0 {
					ranking := query.ranking(arm.Name)
					sample.Add(metric(ranking))
					ceiling.Add(metric(ranking.Ceiling()))
				}
			}
			arm.samples[name], arm.Ranking[name], r.Ceiling[name] = sample, stats.Bootstrap(sample), ceiling.Value()
		}
	}
}

// figure is how well an arm did on one query: its nDCG@10, or its share of right decisions.
func (r *Report) figure(arm *ArmReport, query int) float64 {
	if r.Metric == ndcg {
		return rankingMetrics[ndcg](r.Queries[query].ranking(arm.Name))
	}
	return arm.samples[accuracy][query : query+1].Value()
}

func (r *Report) compareArms(first *ArmReport, others []*ArmReport) {
	var ps []float64
	for _, other := range others {
		comparison := Comparison{Arm: first.Name, Against: other.Name, Differences: map[string]stats.Difference{}}
		for metric, sample := range other.samples {
			if first.samples[metric] != nil {
				comparison.Differences[metric] = stats.Paired(first.samples[metric], sample)
			}
		}
		for i := range r.Queries {
			if gap := r.figure(first, i) - r.figure(other, i); gap > 0 {
				comparison.Wins++
			} else if gap < 0 {
				comparison.Losses++
			}
		}
		r.Comparisons, ps = append(r.Comparisons, comparison), append(ps, comparison.Differences[r.Metric].P)
	}
	for i, p := range stats.Holm(ps) {
		c := &r.Comparisons[i]
		c.CorrectedP, c.Verdict = p, stats.Judge(c.Differences[r.Metric].Estimate, p, r.informativeQueries(), margin)
	}
}

// informativeQueries counts the queries that could show a difference. Any two arms tie where the search
// found no duplicate, and on pairs that all have one label; that does not make them the same.
func (r *Report) informativeQueries() int {
	var withDuplicate, withOther, withBoth int
	for _, query := range r.Queries {
		duplicates, others := query.found(), len(query.Candidates)-query.found()
		withDuplicate += min(duplicates, 1)
		withOther += min(others, 1)
		withBoth += min(duplicates, others, 1)
	}
	if r.Metric == ndcg {
		return withBoth
	}
	return min(withDuplicate, withOther)
}
