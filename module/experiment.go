package module

import (
	"cmp"
	"context"
	"strings"

	"github.com/google/uuid"
	"google.golang.org/grpc/metadata"

	"match2/internal/serving/exposure"
	"match2/reranker"
)

const (
	keyHeader     = "X-Match2-Key"
	queryIDHeader = "X-Match2-Query-Id"
)

// assignment says how a query is ranked, and why.
type assignment struct {
	queryID string
	query   reranker.Query // Its Model is empty if keepsOrder.
	// These are set only when an experiment chose the model.
	experiment, arm, unit string
	shares                map[string]float64
	keepsOrder            bool
}

func (p *plan) assign(text string) assignment {
	a := assignment{queryID: p.args.QueryID, query: reranker.Query{
		Model:    cmp.Or(p.settings.Model, reranker.DefaultModel),
		Text:     text,
		TopN:     p.settings.TopN,
		MinScore: p.minScore(nil),
		Tenant:   p.tenant,
		Followed: p.followed,
	}}
	if a.queryID == "" || len(a.queryID) > maxQueryID {
		a.queryID = uuid.NewString()
	}
	e := p.settings.Experiment
	if e == nil || p.optedOut {
		return a
	}
	key, shares := cmp.Or(p.args.ExperimentKey, text), e.Shares()
	arm := e.Arms[exposure.Assign(e.Name, key, shares)]
	a.experiment, a.arm, a.unit = e.Name, arm.Name, exposure.Unit(e.Name, key)
	a.query.Model, a.keepsOrder = arm.Model, arm.SearchOrder
	a.query.MinScore = p.minScore(arm.MinScore)
	a.shares = map[string]float64{}
	for i, arm := range e.Arms {
		a.shares[arm.Name] = shares[i]
	}
	return a
}

// minScore is the query's, else an arm's, else the collection's.
func (p *plan) minScore(ofArm *float64) float64 {
	return *cmp.Or(p.args.MinScore, ofArm, &p.settings.MinScore)
}

// header reads an HTTP header, which Weaviate puts in the context under its name, or else gRPC metadata.
func header(ctx context.Context, name string) string {
	values, _ := ctx.Value(name).([]string)
	if len(values) == 0 {
		values = metadata.ValueFromIncomingContext(ctx, name)
	}
	if len(values) == 0 {
		return ""
	}
	return strings.TrimSpace(values[0])
}
