package module

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/weaviate/weaviate/entities/dto"
	"github.com/weaviate/weaviate/entities/models"
	weaviateschema "github.com/weaviate/weaviate/entities/schema"
	"github.com/weaviate/weaviate/usecases/auth/authorization"

	"match2/module/hook"
	"match2/reranker"
	"match2/schema"
)

// plan holds all that reranking needs to know about a query. It is made before the search, and travels with it.
type plan struct {
	class    *models.Class
	tenant   string
	args     arguments
	settings schema.Settings // with args applied
	followed bool            // by the sweep
	isSweep  bool
	// answerClasses are the linked collections that hold answers. The caller may read them all.
	answerClasses []*models.Class

	query      string
	nearObject string // whose question is the query, when no text was given
	// maxDistance is the search's own bound, which Weaviate applies only after reranking.
	maxDistance float32
	// addedProperties were selected for scoring alone.
	addedProperties []string

	created time.Time
	waited  time.Duration // the part of timeoutMs that was used before the search
}

func (*plan) Match2Plan() {}

// PrepareQuery checks a rerank and the caller's right to its answers, and has the search fetch what scoring needs.
func (m *module) PrepareQuery(ctx context.Context, principal *models.Principal, params *dto.GetParams) error {
	if _, reranked := params.AdditionalProperties.ModuleParams[hook.Field]; !reranked {
		return nil
	}
	class := m.host().Schema.ReadOnlyClass(params.ClassName)
	// By Weaviate's rule, a collection has the reranker that it names, or else the only one that is enabled.
	if class == nil || !schema.Named(class) && len(m.otherRerankers()) > 0 {
		return nil
	}
	p := &plan{class: class, tenant: params.Tenant, created: time.Now()}
	if err := m.prepare(ctx, principal, p, params); err != nil {
		return fmt.Errorf("%s: %w", hook.Name, err)
	}
	params.AdditionalProperties.ModuleParams = maps.Clone(params.AdditionalProperties.ModuleParams)
	params.AdditionalProperties.ModuleParams[hook.Field] = p
	return nil
}

func (m *module) prepare(ctx context.Context, principal *models.Principal, p *plan, params *dto.GetParams) (err error) {
	if params.Group != nil && params.Group.Strategy == "merge" {
		return errors.New("group's type merge blends several questions into one, which cannot be scored; " +
			"use closest, or groupBy")
	}
	if p.args, err = argumentsOf(ctx, params.AdditionalProperties.ModuleParams[hook.Field]); err != nil {
		return err
	}
	if err := p.readSettings(); err != nil {
		return err
	}
	if p.answerClasses, err = p.settings.Check(p.class, m.host().Schema.ReadOnlyClass); err != nil {
		return err
	}
	// Reading through the database checks no permission, and a result shows part of its answer.
	for _, class := range p.answerClasses {
		resources := authorization.ShardsData(class.Class, p.tenantIn(class))
		if err := m.host().Authorizer.Authorize(ctx, principal, authorization.READ, resources...); err != nil {
			return fmt.Errorf("reranking reads the answers in %s: %w", class.Class, err)
		}
	}
	if err := p.chooseQuery(params); err != nil {
		return err
	}
	if err := m.checkModelArgument(ctx, p); err != nil {
		return err
	}
	p.adjustSearch(params)
	m.encodeAhead(ctx, p)
	return nil
}

// checkModelArgument refuses an unknown model before the search, as Weaviate does not call rerank without hits.
// Replicas are not asked: that would take a round trip, and one may have a model that another lacks.
func (m *module) checkModelArgument(ctx context.Context, p *plan) error {
	if p.args.Model == "" || m.local == nil {
		return nil
	}
	started := time.Now()
	err := p.withDeadline(ctx, func(ctx context.Context) error {
		_, err := await(ctx, func() (any, error) { return nil, m.local.Load(p.args.Model) })
		return err
	})
	if p.waited = time.Since(started); errors.Is(err, reranker.ErrUnknownModel) {
		return err
	}
	return nil // Any other failure is left to scoring, and so to onFailure.
}

// readSettings lets the arguments override the collection's settings.
func (p *plan) readSettings() error {
	s, err := schema.SettingsOf(p.class)
	if err != nil {
		return err
	}
	p.followed = len(s.QuestionProperties) > 0
	argument, names := "properties", []string(p.args.Properties)
	if p.args.Property != "" && !slices.Contains(s.QuestionProperties, p.args.Property) {
		argument, names = "property", []string{p.args.Property}
	}
	for i, name := range names {
		if err := schema.Text.Check(p.class, name); err != nil {
			return fmt.Errorf("argument %q: %w", argument, err)
		}
		if slices.Contains(names[:i], name) {
			return fmt.Errorf("argument %q names %q twice", argument, name)
		}
		s.QuestionProperties = names
	}
	if len(s.QuestionProperties) == 0 {
		return fmt.Errorf(`nothing says where %s keeps its questions; `+
			`give rerank a "property", or set "questionProperties"`, p.class.Class)
	}
	if p.args.Model != "" {
		s.Model, s.Experiment = p.args.Model, nil
	}
	s.TopN = *cmp.Or(p.args.TopN, &s.TopN)
	p.settings = s
	return nil
}

func (p *plan) chooseQuery(params *dto.GetParams) error {
	own, err := nearObjectIn(p.class, params.NearObject)
	if err != nil {
		return fmt.Errorf("nearObject: %w", err)
	}
	if own != "" {
		p.args.Exclude = append(p.args.Exclude, own)
	}
	switch {
	case p.args.Query != nil:
		p.query = *p.args.Query
	case own != "":
		p.nearObject = own
		return nil
	default:
		if p.query = textOfSearch(params); p.query == "" {
			return errors.New(`the query is empty, and this search has no text to take it from; give rerank a "query"`)
		}
	}
	return reranker.Request{Query: p.query}.Validate()
}

// tenantIn returns the tenant to read a collection as. Tenants' questions may link to answers that all share.
func (p *plan) tenantIn(class *models.Class) string {
	if weaviateschema.MultiTenancyEnabled(class) {
		return p.tenant
	}
	return ""
}
