package schema

import (
	"cmp"
	"slices"
)

const experimentForm = `{"name": "...", "arms": [{"name": "...", "model": "...", "weight": 1}, ...]}, ` +
	`with two or more arms of different names, and weights of 0 or more that are not all 0. ` +
	`An arm has either a "model", with an optional "minScore" from 0 to 1, or "searchOrder": true`

// Experiment splits a collection's queries among arms.
type Experiment struct {
	Name string `json:"name"`
	Arms []Arm  `json:"arms"`
}

// Arm gets a share of the queries in proportion to its weight.
type Arm struct {
	Name   string   `json:"name"`
	Model  string   `json:"model"`
	Weight *float64 `json:"weight"` // 1 when left out
	// MinScore, if set, overrides the collection's.
	MinScore *float64 `json:"minScore,omitempty"`
	// SearchOrder marks an arm that has no model, and leaves the results as the search found them.
	SearchOrder bool `json:"searchOrder,omitempty"`
}

// Shares returns each arm's part of the queries, in the arms' order. They add up to 1.
func (e *Experiment) Shares() []float64 {
	shares, total := make([]float64, len(e.Arms)), 0.0
	for _, arm := range e.Arms {
		total += arm.weight()
	}
	for i, arm := range e.Arms {
		shares[i] = arm.weight() / total
	}
	return shares
}

func (a Arm) weight() float64 { return *cmp.Or(a.Weight, new(1.0)) }

func (a Arm) valid() bool {
	switch {
	case a.Name == "" || a.weight() < 0:
		return false
	case a.SearchOrder:
		return a.Model == "" && a.MinScore == nil
	}
	return a.Model != "" && (a.MinScore == nil || *a.MinScore >= 0 && *a.MinScore <= 1)
}

func (e *Experiment) valid() bool {
	names := map[string]bool{}
	for _, arm := range e.Arms {
		if !arm.valid() || names[arm.Name] {
			return false
		}
		names[arm.Name] = true
	}
	// No share is above 0 if the weights are all 0, or their sum overflows.
	return e.Name != "" && len(e.Arms) >= 2 && slices.Max(e.Shares()) > 0
}
