package module

import (
	"cmp"

	"match2/internal/serving/exposure"
	"match2/reranker"
)

// assignment says how a query is ranked, and why. It holds no hits, so it may outlive the query.
type assignment struct {
	query reranker.Query // Its Model is empty for an arm that keeps the search's order.
	// Record is the query's line in the exposure log, still without its model and results.
	exposure.Record
	hitIDs []string // in the search's order
}

func (p *plan) assign(text string) assignment {
	a := assignment{
		query: reranker.Query{
			Model:    cmp.Or(p.settings.Model, reranker.DefaultModel),
			Text:     text,
			TopN:     p.settings.TopN,
			MinScore: p.minScore(nil),
			Tenant:   p.tenant,
			Followed: p.followed,
		},
		Record: exposure.Record{QueryID: p.args.QueryID, Collection: p.class.Class, Tenant: p.tenant},
	}
	e := p.settings.Experiment
	if e == nil || p.args.optedOut {
		return a
	}
	key, shares := cmp.Or(p.args.ExperimentKey, text), e.Shares()
	arm := e.Arms[exposure.Assign(e.Name, key, shares)]
	a.Experiment, a.Arm, a.Unit = e.Name, arm.Name, exposure.Unit(e.Name, key)
	a.query.Model, a.query.MinScore = arm.Model, p.minScore(arm.MinScore)
	a.Shares = map[string]float64{}
	for i, arm := range e.Arms {
		a.Shares[arm.Name] = shares[i]
	}
	return a
}

func (a assignment) keepsOrder() bool { return a.query.Model == "" }

// minScore is the query's, else an arm's, else the collection's.
func (p *plan) minScore(ofArm *float64) float64 {
	return *cmp.Or(p.args.MinScore, ofArm, &p.settings.MinScore)
}
