package module

import (
	"cmp"
	"context"
	"strings"

	"github.com/google/uuid"
	"google.golang.org/grpc/metadata"

	"match2/internal/serving/exposure"
	"match2/reranker"
	"match2/schema"
)

const (
	keyHeader     = "X-Match2-Key"
	queryIDHeader = "X-Match2-Query-Id"
	maxQueryID    = 128
)

// assignment says which model scores a query, and why.
type assignment struct {
	queryID string
	model   string
	// These are set only when an experiment chose the model.
	experiment, arm, unit string
	shares                map[string]float64
}

func assign(ctx context.Context, settings schema.Settings, query string) assignment {
	a := assignment{queryID: header(ctx, queryIDHeader), model: cmp.Or(settings.Model, reranker.DefaultModel)}
	if a.queryID == "" || len(a.queryID) > maxQueryID {
		a.queryID = uuid.NewString()
	}
	if e := settings.Experiment; e != nil {
		key, shares := cmp.Or(header(ctx, keyHeader), query), e.Shares()
		arm := e.Arms[exposure.Assign(e.Name, key, shares)]
		a.model, a.experiment, a.arm, a.unit = arm.Model, e.Name, arm.Name, exposure.Unit(e.Name, key)
		a.shares = map[string]float64{}
		for i, arm := range e.Arms {
			a.shares[arm.Name] = shares[i]
		}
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
