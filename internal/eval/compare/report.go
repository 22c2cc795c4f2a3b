package compare

import (
	"context"
	"slices"

	"match2/internal/eval/stats"
	"match2/internal/render"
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

	Arms []ArmReport `json:"arms"`
	// Ceiling holds the ranking metrics of the candidates in their best order.
	Ceiling     map[string]float64 `json:"ceiling,omitempty"`
	Comparisons []Comparison       `json:"comparisons,omitempty"`
	ByOverlap   []Group            `json:"by_overlap,omitempty"`
	ByAnswer    []Group            `json:"by_answer,omitempty"`
	// Traffic is what the arms' Replies are measured on. It is nil without labels.
	Traffic *Traffic `json:"traffic,omitempty"`
	// SearchLatency is that of fetching the candidates, which every arm needs first.
	SearchLatency stats.Latency `json:"search_latency,omitzero"`

	Wins          []Example `json:"wins,omitempty"`
	Losses        []Example `json:"losses,omitempty"`
	Disagreements []Example `json:"disagreements,omitempty"`

	Problems render.Tally  `json:"problems"`
	Queries  []QueryReport `json:"queries"`

	scored  []scoredQuery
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
	Name        string                    `json:"name"`
	Description string                    `json:"description"`
	Ranking     map[string]stats.Estimate `json:"ranking,omitempty"`
	AtThreshold *Decisions                `json:"at_threshold,omitempty"`
	AtBestF1    *Decisions                `json:"at_best_f1,omitempty"`
	AtPrecision *Decisions                `json:"at_precision,omitempty"`
	Calibration *stats.Calibration        `json:"calibration,omitempty"`
	Replies     *Replies                  `json:"replies,omitempty"`
	Latency     map[string]stats.Latency  `json:"latency"`

	onlyOrders bool                    // It is the search, which has no scores of its own.
	samples    map[string]stats.Sample // by metric
	pairs      [][]stats.Pair          // by query; nil if the arm has no scores of its own
	heldOut    []float64               // each query's threshold for the best F1, chosen without it
}

// QueryReport holds a query's candidates in the order they came in, with each arm's scores.
type QueryReport struct {
	ID         string               `json:"id"`
	Text       string               `json:"text"`
	Duplicates []string             `json:"duplicates,omitempty"`
	Candidates []string             `json:"candidates"`
	Scores     map[string][]float64 `json:"scores"`
}

func (r *run) report(ctx context.Context) *Report {
	report := &Report{
		Format: Format, Source: r.Source, WantedPrecision: r.Precision, SearchLatency: stats.LatencyOf(r.searchTimes),
		Problems: append(render.Tally{}, r.problems...), scored: r.queries, ofPairs: r.Set.Pairs,
	}
	lists := 0
	for _, query := range r.queries {
		report.add(query)
		if len(query.Candidates) > 1 {
			lists++
		}
	}
	// Lone pairs have no order to measure.
	ranked := !r.Set.Pairs || 2*lists > len(r.queries)
	switch {
	case r.Set.Labelled && ranked && report.Counts.WithDuplicate > 0:
		report.Metric, report.Ceiling = ndcg, ceiling(r.queries, r.arms[0].Name)
	case r.Set.Labelled:
		report.Metric = f1
	}
	if r.Set.Labelled {
		report.Traffic = trafficOf(r.queries, r.WithoutDuplicate)
	}

	for _, arm := range r.arms {
		result := ArmReport{
			Name: arm.Name, Description: arm.Description, Latency: arm.latency(ctx, r.queries),
			onlyOrders: arm.Score == nil, samples: map[string]stats.Sample{},
		}
		if report.Metric == ndcg {
			result.measureRanking(r.queries)
		}
		if r.Set.Labelled && arm.Score != nil {
			result.measureDecisions(r.queries, arm.Threshold, r.Precision)
			result.Replies = report.Traffic.replies(r.queries, arm.Name, r.Precision)
		}
		report.Arms = append(report.Arms, result)
	}
	if r.Set.Labelled {
		report.compareArms()
		report.breakDown()
		report.findWinsAndLosses()
	} else {
		report.findDisagreements(ranked)
	}
	if i := slices.IndexFunc(r.arms, func(arm *runningArm) bool { return arm.Explain != nil }); i >= 0 {
		report.explainExamples(ctx, r.arms[i].Arm)
	}
	return report
}

func (r *Report) add(query scoredQuery) {
	result := QueryReport{
		ID: query.ID, Text: query.Text, Duplicates: query.Duplicates(), Candidates: []string{}, Scores: query.scores,
	}
	for position, candidate := range query.Candidates {
		result.Candidates = append(result.Candidates, candidate.ID)
		r.Counts.DuplicatesFound += min(query.grades[position], 1)
	}
	r.Queries = append(r.Queries, result)
	r.Counts.Queries++
	r.Counts.WithDuplicate += min(len(result.Duplicates), 1)
	r.Counts.Pairs += len(query.Candidates)
	r.Counts.Duplicates += len(result.Duplicates)
}
