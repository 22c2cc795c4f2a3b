// Package hook holds the functions that the lines inserted into Weaviate call. It is not a public API.
//
// Weaviate's core packages import it, so it may import nothing that imports them.
package hook

import (
	"context"
	"iter"
	"maps"

	"github.com/go-openapi/strfmt"
	"github.com/weaviate/weaviate/entities/additional"
	"github.com/weaviate/weaviate/entities/dto"
	"github.com/weaviate/weaviate/entities/models"
	"github.com/weaviate/weaviate/entities/modulecapabilities"
	"github.com/weaviate/weaviate/entities/multi"
	"github.com/weaviate/weaviate/entities/search"
)

const (
	// Name is schema.ModuleName. Importing that package would recompile Weaviate after each change to it.
	Name = "reranker-match2"
	// Field is the key of rerank among a query's additional properties.
	Field = "rerank"
)

// Host is the part of Weaviate that the module uses.
type Host struct {
	Objects interface {
		MultiGet(ctx context.Context, query []multi.Identifier, additional additional.Properties,
			tenant string) ([]search.Result, error)
		Object(ctx context.Context, class string, id strfmt.UUID, properties search.SelectProperties,
			additional additional.Properties, replication *additional.ReplicationProperties,
			tenant string) (*search.Result, error)
	}
	Authorizer interface {
		Authorize(ctx context.Context, principal *models.Principal, verb string, resources ...string) error
	}
	Schema interface {
		ReadOnlyClass(name string) *models.Class
	}
	Modules interface {
		GetAll() []modulecapabilities.Module
	}
	Searcher interface {
		Search(ctx context.Context, params dto.GetParams) ([]search.Result, error)
		GetQueryMaximumResults() int
	}
	// Cluster asks the Raft leader, because a node's own schema may be behind, or still empty.
	Cluster interface {
		Ready() bool
		QuerySchema() (models.Schema, error)
		QueryTenants(class string, tenants []string) ([]*models.Tenant, uint64, error)
	}
}

// Module is a Weaviate module that also sees whole queries, and collections before they are stored.
type Module interface {
	modulecapabilities.Module
	PrepareQuery(ctx context.Context, principal *models.Principal, params *dto.GetParams) error
	CheckCollection(ctx context.Context, class *models.Class) error
}

// Plan marks the rerank parameters of a query that the module has prepared. Other rerankers' are left alone.
type Plan interface{ Match2Plan() }

// Both are set while the process starts, before any request.
var (
	provided func(host func() Host) Module
	enabled  Module
)

// Provide tells Enable how to make the module.
func Provide(build func(host func() Host) Module) { provided = build }

// Enable makes the module. Weaviate registers modules before it has a database, so the host is looked up later.
func Enable(host func() Host) modulecapabilities.Module {
	enabled = provided(host)
	return enabled
}

// Authenticate returns the user that a bearer token belongs to.
type Authenticate func(token string, scopes []string) (*models.Principal, error)

// Start runs once the whole Host exists, before any request.
func Start(authenticate Authenticate) {
	if module, starts := enabled.(interface{ Start(Authenticate) }); starts {
		module.Start(authenticate)
	}
}

// PrepareQuery runs before a search, where its tenant, its caller and its own text are still known.
func PrepareQuery(ctx context.Context, principal *models.Principal, params *dto.GetParams) error {
	if enabled == nil {
		return nil
	}
	return enabled.PrepareQuery(ctx, principal, params)
}

// CheckCollection runs before a collection is created or updated.
func CheckCollection(ctx context.Context, class *models.Class) error {
	if enabled == nil {
		return nil
	}
	return enabled.CheckCollection(ctx, class)
}

// WithoutPlan keeps a hybrid search from reranking its vector leg as well as the fused list.
func WithoutPlan(params map[string]any) map[string]any {
	if _, ours := params[Field].(Plan); ours {
		params = maps.Clone(params)
		delete(params, Field)
	}
	return params
}

// PlanFirst orders a query's additional properties, so that generate sees only the reranked results.
func PlanFirst(params map[string]any) iter.Seq2[string, any] {
	return func(yield func(string, any) bool) {
		if plan, ours := params[Field].(Plan); !ours || yield(Field, plan) {
			maps.All(WithoutPlan(params))(yield)
		}
	}
}

type variablesKey struct{}

// WithVariables carries a GraphQL request's variables, which Weaviate does not hand to modules.
func WithVariables(ctx context.Context, variables map[string]any) context.Context {
	return context.WithValue(ctx, variablesKey{}, variables)
}

// Variables returns what WithVariables was given.
func Variables(ctx context.Context) map[string]any {
	variables, _ := ctx.Value(variablesKey{}).(map[string]any)
	return variables
}
