package module

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/weaviate/weaviate/entities/dto"
	"github.com/weaviate/weaviate/entities/filters"
	"github.com/weaviate/weaviate/entities/models"
	weaviateschema "github.com/weaviate/weaviate/entities/schema"
	"github.com/weaviate/weaviate/entities/search"

	"match2/internal/sweep"
	"match2/module/hook"
	"match2/reranker"
	"match2/reranker/remote"
	"match2/schema"
)

const (
	// sweepPageSize is large because each page opens a cursor on every shard.
	sweepPageSize = 500
	// A question to the Raft leader has no deadline, and may never return if the leader has died.
	sweepStepTimeout = 30 * time.Second
	pollInterval     = 100 * time.Millisecond
)

func sweepStep[Value any](ctx context.Context, step func(context.Context) (Value, error)) (Value, error) {
	ctx, cancel := context.WithTimeout(ctx, sweepStepTimeout)
	defer cancel()
	return await(ctx, func() (Value, error) { return step(ctx) })
}

func (m *module) newSweeper(scorer reranker.Scorer) *sweep.Sweeper {
	sweeping := sweep.Config{
		Source: func(ctx context.Context) ([]sweep.Collection, error) { return sweepStep(ctx, m.followedCollections) },
		Warn:   func(err error) { m.log.WithField("action", "sweep").Warn(err) },
	}
	switch scorer := scorer.(type) {
	case *remote.Scorer:
		sweeping.Name = func(ctx context.Context) (string, error) { return sweepStep(ctx, m.clusterID) }
		sweeping.ScorerOf = scorer.ReplicaOf()
		for _, replica := range scorer.Caches() {
			sweeping.Scorers = append(sweeping.Scorers, sweep.Scorer{Address: replica.Address(), Cache: replica})
		}
	case reranker.Cache:
		sweeping.Scorers = []sweep.Scorer{{Cache: scorer}}
	}
	return sweep.New(sweeping)
}

// Start sweeps in the background, from when the node is ready until the module is closed.
func (m *module) Start(authenticate hook.Authenticate) {
	m.authenticate = authenticate
	m.sweeping.Go(func() {
		for m.lifetime.Err() == nil && !m.host().Cluster.Ready() {
			time.Sleep(pollInterval)
		}
		m.sweeper.Run(m.lifetime)
	})
}

// followedCollections returns those whose settings say where the questions are.
func (m *module) followedCollections(context.Context) (collections []sweep.Collection, _ error) {
	all, err := m.host().Cluster.QuerySchema()
	if err != nil {
		return nil, err
	}
	lookup := (&weaviateschema.Schema{Objects: &all}).GetClass
	for _, class := range all.Classes {
		p, followed := plan{class: class, isSweep: true}, sweep.Collection{Name: class.Class}
		if p.settings, _ = schema.SettingsOf(class); len(p.settings.QuestionProperties) == 0 {
			continue
		}
		p.answerClasses, followed.Problem = p.settings.Check(class, lookup)
		if followed.Problem == nil {
			if followed.Active, followed.Inactive, err = m.tenantsOf(p); err != nil {
				return nil, err
			}
			followed.Models = sweep.ModelsOf(p.settings)
			followed.Pages = func(ctx context.Context, tenant string) iter.Seq2[[]reranker.Document, error] {
				readAbsent := func(id string) error {
					_, err := sweepStep(ctx, func(ctx context.Context) (*search.Result, error) {
						return m.readOne(ctx, p.identify(id), tenant)
					})
					return err
				}
				return sweep.FromAllShards(class, readAbsent, m.pages(ctx, p, tenant))
			}
		}
		collections = append(collections, followed)
	}
	return collections, nil
}

// activity says of each named tenant, or of all, whether it is active. One that does not exist is left out.
func (m *module) activity(class *models.Class, names ...string) (map[string]bool, error) {
	if !weaviateschema.MultiTenancyEnabled(class) {
		return map[string]bool{"": true}, nil
	}
	tenants, _, err := m.host().Cluster.QueryTenants(class.Class, names)
	active := map[string]bool{}
	for _, tenant := range tenants {
		status := tenant.ActivityStatus
		active[tenant.Name] = status == models.TenantActivityStatusHOT || status == models.TenantActivityStatusACTIVE
	}
	return active, err
}

// tenantsOf counts a tenant as inactive if its answers are.
func (m *module) tenantsOf(p plan) (active, inactive []string, _ error) {
	own, err := m.activity(p.class)
	if err != nil {
		return nil, nil, err
	}
	for _, class := range p.answerClasses {
		linked, err := m.activity(class)
		if err != nil {
			return nil, nil, err
		}
		for name, isActive := range linked {
			if own[name] && !isActive {
				own[name] = false
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(own)) {
		if own[name] {
			active = append(active, name)
		} else {
			inactive = append(inactive, name)
		}
	}
	return active, inactive, nil
}

// pages yields a tenant's questions as a query would read them.
func (m *module) pages(ctx context.Context, p plan, tenant string) iter.Seq2[[]reranker.Document, error] {
	return func(yield func([]reranker.Document, error) bool) {
		p.tenant = tenant
		for after := ""; ; {
			next, err := sweepStep(ctx, func(ctx context.Context) (page, error) { return m.readPage(ctx, p, after) })
			if err == nil && !m.host().Cluster.Ready() {
				err = errors.New("the node is not ready, so its shards may be incomplete")
			}
			if err == nil && next.last == "" || !yield(next.documents, err) || err != nil {
				return
			}
			after = next.last
		}
	}
}

type page struct {
	documents []reranker.Document
	last      string // the last question's id, or empty at the end
}

func (m *module) readPage(ctx context.Context, p plan, after string) (page, error) {
	classes := append([]*models.Class{p.class}, p.answerClasses...)
	p.answerClasses = nil
	// Each page checks again, because reading a tenant that has become inactive may activate it.
	for i, class := range classes {
		activity, err := m.activity(class, p.tenant)
		switch isActive, exists := activity[p.tenantIn(class)]; {
		case err != nil:
			return page{}, err
		case m.host().Schema.ReadOnlyClass(class.Class) == nil || exists && !isActive:
			return page{}, fmt.Errorf("%s cannot be read on this node just now", class.Class)
		case exists && i > 0:
			p.answerClasses = append(p.answerClasses, class)
		}
	}
	limit := min(sweepPageSize, m.host().Searcher.GetQueryMaximumResults())
	params := dto.GetParams{
		ClassName: p.class.Class, Tenant: p.tenant,
		Pagination: &filters.Pagination{Limit: limit}, Cursor: &filters.Cursor{After: after, Limit: limit},
	}
	p.selectProperties(&params)
	hits, err := m.host().Searcher.Search(ctx, params)
	if err != nil || len(hits) == 0 {
		return page{}, err
	}
	documents, _, err := m.documents(ctx, &p, hits)
	return page{documents, string(hits[len(hits)-1].ID)}, err
}
