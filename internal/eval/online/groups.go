package online

import (
	"cmp"
	"fmt"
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
	chosen:      func(r *ranking) float64 { return indicator(r.chosenRank > 0) },
	firstChosen: func(r *ranking) float64 { return indicator(r.chosenRank == 1) },
	mrr:         (*ranking).reciprocalRank,
}

func indicator(condition bool) float64 {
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
}

// Arm counts a query that fell back to the search's order like any other: that is what its users got.
type Arm struct {
	Name        string                    `json:"name"`
	Models      []string                  `json:"models"`
	SearchOrder bool                      `json:"search_order,omitempty"` // It has no model.
	WantedShare float64                   `json:"wanted_share,omitempty"`
	Keys        int                       `json:"keys,omitempty"` // distinct ones, of those that assigned the queries
	Queries     int                       `json:"queries"`
	Fallbacks   int                       `json:"fallbacks"`
	Empty       int                       `json:"empty"` // queries that returned nothing, as no result reached minScore
	Rates       map[string]stats.Estimate `json:"rates,omitempty"`
	Latency     stats.Latency             `json:"latency"`

	samples map[string]stats.Sample
}

type groupKey struct{ collection, experiment, shares string }

// traffic is a Group while the logs are read.
type traffic struct {
	Group
	shares map[string]float64
	byArm  map[string][]*ranking
}

func (j *joiner) groupOf(record exposure.Record) *traffic {
	// A map is printed in its keys' order.
	key := groupKey{record.Collection, record.Experiment, fmt.Sprint(record.Shares)}
	if j.groups[key] == nil {
		group := &traffic{
			Group{Collection: record.Collection, Experiment: record.Experiment, From: record.Time, To: record.Time},
			record.Shares, map[string][]*ranking{},
		}
		for arm := range record.Shares {
			group.byArm[arm] = nil // An arm that got nothing is what the check of the shares is for.
		}
		j.groups[key] = group
	}
	return j.groups[key]
}

func (t *traffic) add(record exposure.Record, r *ranking) {
	arm := cmp.Or(record.Arm, record.Model)
	t.byArm[arm] = append(t.byArm[arm], r)
	if record.Time.Before(t.From) {
		t.From = record.Time
	}
	if record.Time.After(t.To) {
		t.To = record.Time
	}
}

func (j *joiner) measureGroups() (groups []Group) {
	keys := slices.SortedFunc(maps.Keys(j.groups), func(a, b groupKey) int {
		return cmp.Or(cmp.Compare(a.collection, b.collection), j.groups[a].From.Compare(j.groups[b].From),
			cmp.Compare(a.experiment, b.experiment), cmp.Compare(a.shares, b.shares))
	})
	for _, key := range keys {
		t := j.groups[key]
		for _, name := range slices.Sorted(maps.Keys(t.byArm)) {
			arm := measureArm(t.byArm[name], j.options.Outcomes != "")
			arm.Name, arm.WantedShare = name, t.shares[name]
			t.Arms = append(t.Arms, arm)
		}
		if t.Experiment != "" {
			t.checkShares()
			t.compareArms(j.options.Baseline)
		}
		groups = append(groups, t.Group)
	}
	return groups
}

// measureArm takes a key's queries as one unit, as one user's queries are not independent.
func measureArm(rankings []*ranking, withOutcomes bool) Arm {
	arm := Arm{Models: []string{}, Queries: len(rankings), samples: map[string]stats.Sample{}}
	var times []float64
	unitOf, units := make([]int, len(rankings)), 0
	unitOfKey := map[string]int{}
	for i, r := range rankings {
		if r.model != "" && !slices.Contains(arm.Models, r.model) {
			arm.Models = append(arm.Models, r.model)
		}
		arm.Fallbacks += int(indicator(r.fallback))
		arm.Empty += int(indicator(len(r.top) == 0))
		arm.SearchOrder = arm.SearchOrder || r.searchOrder
		times = append(times, r.milliseconds)
		// A query without a key is a unit of its own.
		if _, known := unitOfKey[r.unit]; !known || r.unit == "" {
			unitOfKey[r.unit] = units
			units++
		}
		unitOf[i] = unitOfKey[r.unit]
	}
	delete(unitOfKey, "")
	slices.Sort(arm.Models)
	arm.Keys, arm.Latency = len(unitOfKey), stats.LatencyOf(times)
	if !withOutcomes || len(rankings) == 0 {
		return arm
	}
	arm.Rates = map[string]stats.Estimate{}
	for name, rate := range rates {
		sample := make(stats.Sample, units)
		for i, r := range rankings {
			sample[unitOf[i]].Part += rate(r)
			sample[unitOf[i]].Whole++
		}
		arm.samples[name], arm.Rates[name] = sample, stats.Rate(sample)
	}
	return arm
}
