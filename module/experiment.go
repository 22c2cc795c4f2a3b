package module

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/google/uuid"
	"google.golang.org/grpc/metadata"

	"match2/internal/serving/exposure"
	"match2/reranker"
)

const (
	keyHeader     = "X-Match2-Key"
	queryIDHeader = "X-Match2-Query-Id"
	maxQueryID    = 128
)

// participant is a caller's input to experiments.
type participant struct {
	key, queryID string // either may be empty
	optedOut     bool
}

// participantOf prefers the arguments to the headers, because a shared client may send the same headers for all.
func participantOf(ctx context.Context, args arguments) (participant, error) {
	choice := header(ctx, exposure.OptOutHeader)
	p := participant{
		key:      cmp.Or(strings.TrimSpace(args.ExperimentKey), header(ctx, keyHeader)),
		queryID:  cmp.Or(strings.TrimSpace(args.QueryID), header(ctx, queryIDHeader)),
		optedOut: strings.EqualFold(choice, exposure.OptOut),
	}
	if choice != "" && !p.optedOut {
		return p, fmt.Errorf("the header %s is %q; it must be %q, or left out",
			exposure.OptOutHeader, choice, exposure.OptOut)
	}
	return p, nil
}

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
	a := assignment{queryID: p.participant.queryID, query: reranker.Query{
		Model:    cmp.Or(p.settings.Model, reranker.DefaultModel),
		Text:     text,
		TopN:     p.settings.TopN,
		MinScore: p.settings.MinScore,
		Tenant:   p.tenant,
		Followed: p.followed,
	}}
	if a.queryID == "" || len(a.queryID) > maxQueryID {
		a.queryID = uuid.NewString()
	}
	e := p.settings.Experiment
	if e == nil || p.participant.optedOut {
		return a
	}
	key, shares := cmp.Or(p.participant.key, text), e.Shares()
	arm := e.Arms[exposure.Assign(e.Name, key, shares)]
	a.experiment, a.arm, a.unit = e.Name, arm.Name, exposure.Unit(e.Name, key)
	a.query.Model, a.keepsOrder = arm.Model, arm.SearchOrder
	if arm.MinScore != nil && !p.minScoreFromArgument {
		a.query.MinScore = *arm.MinScore
	}
	a.shares = map[string]float64{}
	for i, arm := range e.Arms {
		a.shares[arm.Name] = shares[i]
	}
	return a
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
