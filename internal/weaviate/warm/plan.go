package warm

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/weaviate/weaviate/entities/models"

	"match2/internal/serving"
	"match2/internal/weaviate"
	"match2/internal/weaviate/collection"
	"match2/internal/weaviate/combine"
	"match2/reranker"
	"match2/reranker/remote"
	"match2/schema"
)

// plan is what to walk, and by which routes.
type plan struct {
	Options
	client  *weaviate.Client
	class   *models.Class
	answers []*models.Class

	byModule  bool     // else a stock reranker sends the queries
	dividedBy []string // the replicas among which the module divides its candidates, if it does
	routes    []route
	tenants   []*weaviate.Client
	questions int
}

func newPlan(ctx context.Context, client *weaviate.Client, options Options) (*plan, error) {
	server, err := client.Server(ctx)
	if err != nil {
		return nil, err
	}
	p := &plan{Options: options, client: client}
	if p.class, err = client.Collection(ctx, options.Collection); err != nil {
		return nil, err
	}
	if err := collection.CheckSeesAll(ctx, client); err != nil {
		return nil, err
	}
	// Weaviate's rule: a collection has the reranker it names, or else the only one that is enabled.
	rerankers := server.Rerankers()
	if slices.Contains(rerankers, schema.ModuleName) && (schema.Named(p.class) || len(rerankers) == 1) {
		p.byModule, p.dividedBy = true, server.InfoOf(schema.ModuleName).Replicas
		err = p.forModule(ctx)
	} else {
		err = p.forStock(server)
	}
	if err != nil {
		return nil, err
	}
	return p, p.findTenants(ctx)
}

func (p *plan) forModule(ctx context.Context) error {
	collections, err := p.client.Collections(ctx)
	if err != nil {
		return err
	}
	settings := collection.SettingsIn(p.class, schema.ModuleName).With(nil)
	layout, err := settings.Layout(p.class, collections.Lookup)
	if err == nil && p.Property != "" && !slices.Contains(layout.Settings().QuestionProperties, p.Property) {
		if err := schema.CheckText(p.class, p.Property); err != nil {
			return fmt.Errorf("--property: %w", err)
		}
		layout, err = settings.With(collection.Settings{"questionProperties": []string{p.Property}}).Layout(p.class, collections.Lookup)
	}
	if err == nil {
		p.answers, err = layout.Settings().Check(p.class, collections.Lookup)
	}
	switch {
	case err != nil:
		return err
	case len(layout.Settings().QuestionProperties) == 0:
		return fmt.Errorf("nothing says where %s keeps its questions; give --property as your queries do, or run match2 enable", p.class.Class)
	case len(p.Replicas) > 0:
		return p.toReplicas(p.Replicas, serving.ModelsOf(layout.Settings()), linkedDocuments(layout))
	}
	for _, node := range append([]*weaviate.Client{p.client}, p.Nodes...) {
		p.routes = append(p.routes, throughNode(node, p.class.Class, p.Property, p.Model))
	}
	return nil
}

func (p *plan) forStock(server weaviate.Server) error {
	property := cmp.Or(p.Property, combine.DefaultProperty)
	if err := schema.CheckText(p.class, property); err != nil {
		return fmt.Errorf("%s is not reranked by %s, so the property that your queries rerank on is warmed; "+
			"run match2 combine, or give --property: %w", p.class.Class, schema.ModuleName, err)
	}
	replicas := p.Replicas
	if len(replicas) == 0 {
		replicas = p.DefaultReplicas
	}
	if len(replicas) == 0 || len(p.Nodes) > 0 {
		return fmt.Errorf("%s is not reranked by %s, so no node can pass the work on; give no --node, "+
			"but the address of each match2 serve with --replica", p.class.Class, schema.ModuleName)
	}
	return p.toReplicas(replicas, []string{collection.StockModel(server, p.class)}, combinedDocuments(p.class.Class, property))
}

func (p *plan) toReplicas(addresses, models []string, read documents) error {
	if p.Model != "" {
		models = []string{p.Model}
	}
	all, err := remote.New(addresses, p.ReplicaKey)
	if err != nil {
		return fmt.Errorf("--replica: %w", err)
	}
	groups := []reranker.Warmer{all}
	// Behind a load balancer, or under other names than the nodes use, there is no telling which replica gets what.
	if !slices.ContainsFunc(all.Replicas(), func(address string) bool { return slices.Contains(p.dividedBy, address) }) {
		groups = nil
		for _, address := range slices.Compact(slices.Sorted(slices.Values(addresses))) {
			alone, _ := remote.New([]string{address}, p.ReplicaKey) // The address was accepted above.
			groups = append(groups, alone)
		}
	}
	p.routes = []route{toReplicas(p.client, read, groups, models, p.byModule)}
	return nil
}

func (p *plan) findTenants(ctx context.Context) error {
	names := slices.Compact(slices.Sorted(slices.Values(p.Tenants)))
	if len(names) == 0 {
		names = []string{""}
	}
	for _, name := range names {
		tenants, err := collection.Tenants(ctx, p.client.AsTenant(name), p.class, p.answers...)
		if err != nil {
			return err
		}
		err = tenants.Each(p.OnSkip, func(tenant *weaviate.Client) error {
			count, err := tenant.Count(ctx, p.class.Class)
			p.tenants, p.questions = append(p.tenants, tenant), p.questions+count
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
