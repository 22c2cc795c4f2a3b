package online

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"match2/internal/eval/stats"
	"match2/internal/serving/exposure"
)

// Names of rates in JSON. The first decides the verdicts.
const (
	chosen      = "chosen"       // the share of queries on which a result was chosen
	firstChosen = "first_chosen" // on which the first result was
	mrr         = "mrr"
)

var rates = map[string]func(*ranking) float64{
	chosen:      func(r *ranking) float64 { return float64(count(r.chosenRank > 0)) },
	firstChosen: func(r *ranking) float64 { return float64(count(r.chosenRank == 1)) },
	mrr:         (*ranking).reciprocalRank,
}

func count(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// Group is an experiment under one set of weights, or a collection's queries outside experiments.
// Pooling across a change of weights would mix the arms with the calendar.
type Group struct {
	Collection string    `json:"collection"`
	Experiment string    `json:"experiment,omitempty"`
	From       time.Time `json:"from"`
	To         time.Time `json:"to"`
	Arms       []Arm     `json:"arms"` // Outside experiments, one for each model.

	Shares      *SharesCheck `json:"shares,omitempty"`
	Baseline    string       `json:"baseline,omitempty"`
	Comparisons []Comparison `json:"comparisons,omitempty"`

	weights map[string]float64
	byArm   map[string][]*ranking
}

// Arm counts a query that fell back to the search's order like any other: that is what its users got.
type Arm struct {
	Name        string   `json:"name"`
	Models      []string `json:"models"`
	SearchOrder bool     `json:"search_order,omitempty"` // It has no model.
	WantedShare float64  `json:"wanted_share,omitempty"`
	Keys        int      `json:"keys,omitempty"` // distinct ones, of those that assigned the queries
	Queries     int      `json:"queries"`
	Chosen      int      `json:"queries_with_outcome"`
	Fallbacks   int      `json:"fallbacks"`
	Empty       int      `json:"empty"` // queries that returned nothing, as no result reached minScore

	Rates   map[string]stats.Estimate `json:"rates,omitempty"`
	Latency stats.Latency             `json:"latency"`

	samples map[string]stats.Sample
}

func (r *Report) groupOf(record exposure.Record) *Group {
	for _, g := range r.Groups {
		if g.Collection == record.Collection && g.Experiment == record.Experiment &&
			maps.Equal(g.weights, record.Shares) {
			return g
		}
	}
	group := &Group{
		Collection: record.Collection, Experiment: record.Experiment, From: record.Time, To: record.Time,
		weights: record.Shares, byArm: map[string][]*ranking{},
	}
	for arm := range record.Shares {
		group.byArm[arm] = nil // An arm that got nothing is what the check of the shares is for.
	}
	r.Groups = append(r.Groups, group)
	return group
}

func (g *Group) add(record exposure.Record, r *ranking) {
	arm := cmp.Or(record.Arm, record.Model)
	g.byArm[arm] = append(g.byArm[arm], r)
	if record.Time.Before(g.From) {
		g.From = record.Time
	}
	if record.Time.After(g.To) {
		g.To = record.Time
	}
}

func (g *Group) measure(options Options) {
	for _, name := range slices.Sorted(maps.Keys(g.byArm)) {
		arm := Arm{Name: name, WantedShare: g.weights[name], Models: []string{}, Queries: len(g.byArm[name])}
		arm.measure(g.byArm[name], options.Outcomes != "")
		g.Arms = append(g.Arms, arm)
	}
	if g.Experiment != "" {
		g.checkShares()
		g.compareArms(options.Baseline)
	}
}

// measure takes a key's queries as one unit, as one user's queries are not independent.
func (a *Arm) measure(rankings []*ranking, withOutcomes bool) {
	var times []float64
	var units [][]*ranking
	unitOfKey := map[string]int{}
	for _, r := range rankings {
		if r.model != "" && !slices.Contains(a.Models, r.model) {
			a.Models = append(a.Models, r.model)
		}
		a.Chosen += count(r.chosenRank > 0)
		a.Fallbacks += count(r.fallback)
		a.Empty += count(len(r.top) == 0)
		a.SearchOrder = a.SearchOrder || r.searchOrder
		times = append(times, r.milliseconds)
		// A query without a key is a unit of its own.
		if _, known := unitOfKey[r.unit]; !known || r.unit == "" {
			unitOfKey[r.unit], units = len(units), append(units, nil)
		}
		units[unitOfKey[r.unit]] = append(units[unitOfKey[r.unit]], r)
	}
	delete(unitOfKey, "")
	slices.Sort(a.Models)
	a.Keys, a.Latency = len(unitOfKey), stats.LatencyOf(times)
	if !withOutcomes || len(rankings) == 0 {
		return
	}
	a.Rates, a.samples = map[string]stats.Estimate{}, map[string]stats.Sample{}
	for name, rate := range rates {
		sample := make(stats.Sample, len(units))
		for i, unit := range units {
			for _, r := range unit {
				sample[i].Part += rate(r)
				sample[i].Whole++
			}
		}
		a.samples[name], a.Rates[name] = sample, stats.Rate(sample)
	}
}
