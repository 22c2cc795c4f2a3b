package stats

import (
	"math"
	"slices"
)

// Ranking is one query's result, with the definitions of trec_eval. A grade above 0 marks a
// duplicate. Every figure is 0 for a query that has none.
type Ranking struct {
	Grades []int // of the candidates, best first
	Judged []int // of all that was labelled for the query, found or not
}

// NDCG is the normalized discounted cumulative gain of the first k. A grade is its own gain.
func (r Ranking) NDCG(k int) float64 {
	ideal := gain(descending(r.Judged), k)
	if ideal == 0 {
		return 0
	}
	return gain(r.Grades, k) / ideal
}

// ReciprocalRank is 1 over the rank of the first duplicate.
func (r Ranking) ReciprocalRank() float64 {
	first := slices.IndexFunc(r.Grades, func(grade int) bool { return grade > 0 })
	if first < 0 {
		return 0
	}
	return 1 / float64(first+1)
}

// AveragePrecision counts a duplicate that was not found as 0.
func (r Ranking) AveragePrecision() float64 {
	found, sum := 0, 0.0
	for i, grade := range r.Grades {
		if grade > 0 {
			found++
			sum += float64(found) / float64(i+1)
		}
	}
	return sum / float64(max(duplicates(r.Judged), 1))
}

// Recall is the share of the query's duplicates that are among the first k.
func (r Ranking) Recall(k int) float64 {
	return float64(duplicates(first(r.Grades, k))) / float64(max(duplicates(r.Judged), 1))
}

// Ceiling is the best order of the same candidates, which no reranker can pass.
func (r Ranking) Ceiling() Ranking { return Ranking{descending(r.Grades), r.Judged} }

func gain(grades []int, k int) (sum float64) {
	for i, grade := range first(grades, k) {
		sum += float64(max(grade, 0)) / math.Log2(float64(i+2))
	}
	return sum
}

func duplicates(grades []int) (count int) {
	for _, grade := range grades {
		if grade > 0 {
			count++
		}
	}
	return count
}

func descending(grades []int) []int {
	sorted := slices.Sorted(slices.Values(grades))
	slices.Reverse(sorted)
	return sorted
}

func first[T any](items []T, k int) []T { return items[:min(k, len(items))] }
