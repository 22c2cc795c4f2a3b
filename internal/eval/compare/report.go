// Package compare reranks the same candidates with several arms, and reports which is better.
package compare

import (
	"cmp"
	"slices"

	"match2/internal/eval/stats"
	"match2/internal/render"
	"match2/reranker"
)

// Format is the version of Report as JSON.
const Format = 1

// Report is the result of an experiment. Its shares and metrics lie from 0 to 1.
type Report struct {
	Format int    `json:"format"`
	Source string `json:"source"`
	Counts Counts `json:"counts"`
	// Metric decides the verdicts. It is empty without labels.
	Metric          string  `json:"metric"`
	WantedPrecision float64 `json:"wanted_precision"`

	Arms []*ArmReport `json:"arms"`
	// Ceiling holds the ranking metrics of the candidates in their best order.
	Ceiling     map[string]float64 `json:"ceiling,omitempty"`
	Comparisons []Comparison       `json:"comparisons,omitempty"`
	ByOverlap   []Group            `json:"by_overlap,omitempty"`
	ByAnswer    []Group            `json:"by_answer,omitempty"`
	Traffic     *Traffic           `json:"traffic,omitempty"` // nil without labels
	// SearchLatency is that of fetching the candidates, which every arm needs first.
	SearchLatency stats.Latency `json:"search_latency,omitzero"`

	Wins          []Example `json:"wins,omitempty"`
	Losses        []Example `json:"losses,omitempty"`
	Disagreements []Example `json:"disagreements,omitempty"`

	Problems render.Tally  `json:"problems"`
	Queries  []QueryReport `json:"queries"`

	ofPairs bool
}

// Counts are of what every arm scored.
type Counts struct {
	Queries       int `json:"queries"`
	WithDuplicate int `json:"queries_with_duplicate"`
	Pairs         int `json:"pairs"`
	// Duplicates are labelled; DuplicatesFound of them are among the candidates.
	Duplicates      int `json:"duplicates"`
	DuplicatesFound int `json:"duplicates_found"`
}

// ArmReport leaves out what cannot be measured for the arm.
type ArmReport struct {
	Arm
	Ranking     map[string]stats.Estimate `json:"ranking,omitempty"`
	AtThreshold *Decisions                `json:"at_threshold,omitempty"`
	AtBestF1    *Decisions                `json:"at_best_f1,omitempty"`
	AtPrecision *Decisions                `json:"at_precision,omitempty"`
	Calibration *stats.Calibration        `json:"calibration,omitempty"`
	Replies     *Replies                  `json:"replies,omitempty"`
	Latency     map[string]stats.Latency  `json:"latency"`

	times    []float64        // of the calls whose scores count
	failures map[string]error // by query
	inRow    int              // failures since the last success

	samples map[string]stats.Sample // by metric
	pairs   [][]stats.Pair          // by query; nil if the arm has no scores of its own
	heldOut [folds]float64          // each fold's threshold for the best F1, chosen without it
}

// QueryReport holds a query's candidates in the order they came in, with each arm's scores.
type QueryReport struct {
	ID         string               `json:"id"`
	Text       string               `json:"text"`
	Duplicates []string             `json:"duplicates,omitempty"`
	Candidates []string             `json:"candidates"`
	Scores     map[string][]float64 `json:"scores"`

	documents []reranker.Document // of the candidates
	grades    map[string]int      // by id
}

// order returns the candidates' positions, best first. Ties keep the order they came in, as in a real query.
func (q QueryReport) order(arm string) []int {
	scores := q.Scores[arm]
	order := make([]int, len(scores))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	return order
}

func (q QueryReport) isDuplicate(position int) bool { return q.grades[q.Candidates[position]] > 0 }

// found counts the duplicates among the candidates.
func (q QueryReport) found() (count int) {
	for _, id := range q.Candidates {
		count += min(q.grades[id], 1)
	}
	return count
}
