package compare

import (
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

var rankingMetrics = []struct {
	key, title string
	of         func(stats.Ranking) float64
}{
	{ndcg, "nDCG@10", ndcgOf},
	{"mrr", "MRR", stats.Ranking.ReciprocalRank},
	{"map", "MAP", stats.Ranking.AveragePrecision},
	{"recall@1", "Recall@1", func(r stats.Ranking) float64 { return r.Recall(1) }},
	{"recall@10", "Recall@10", func(r stats.Ranking) float64 { return r.Recall(10) }},
}

func ndcgOf(ranking stats.Ranking) float64 { return ranking.NDCG(10) }

func (q scoredQuery) ranking(arm string) stats.Ranking {
	ranking := stats.Ranking{Judged: slices.Collect(maps.Values(q.Grades))}
	for _, position := range q.order(arm) {
		ranking.Grades = append(ranking.Grades, q.grades[position])
	}
	return ranking
}

// rankings leaves out the queries that have no duplicate, for which every order is as good.
func rankings(queries []scoredQuery, arm string) (all []stats.Ranking) {
	for _, query := range queries {
		if len(query.Duplicates()) > 0 {
			all = append(all, query.ranking(arm))
		}
	}
	return all
}

func (a *ArmReport) measureRanking(queries []scoredQuery) {
	a.Ranking = map[string]stats.Estimate{}
	all := rankings(queries, a.Name)
	for _, metric := range rankingMetrics {
		for _, ranking := range all {
			a.samples[metric.key] = append(a.samples[metric.key], stats.Unit{Part: metric.of(ranking), Whole: 1})
		}
		a.Ranking[metric.key] = stats.Bootstrap(a.samples[metric.key])
	}
}

func ceiling(queries []scoredQuery, anyArm string) map[string]float64 {
	means, all := map[string]float64{}, rankings(queries, anyArm)
	for _, metric := range rankingMetrics {
		for _, ranking := range all {
			means[metric.key] += metric.of(ranking.Ceiling())
		}
		means[metric.key] /= float64(len(all))
	}
	return means
}
