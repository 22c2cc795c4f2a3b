package module

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/go-openapi/strfmt"
	"github.com/weaviate/weaviate/entities/dto"
	"github.com/weaviate/weaviate/entities/models"
	"github.com/weaviate/weaviate/usecases/auth/authorization"
	"github.com/weaviate/weaviate/usecases/modulecomponents/additional/rank"

	"match2/module/hook"
	"match2/reranker"
	"match2/schema"
)

// plan holds all that reranking needs to know about a query. It is made before the search, and travels with it.
type plan struct {
	class    *models.Class
	tenant   string
	settings schema.Settings // with the query's arguments applied
	followed bool            // by the sweep
	// answerClasses are the linked collections that hold answers. The caller may read them all.
	answerClasses []*models.Class

	query      string
	nearObject strfmt.UUID // whose question is the query, when no text was given
	exclude    []strfmt.UUID
	// maxDistance is the search's own bound, which Weaviate applies only after reranking.
	maxDistance float32

	// addedProperties were selected for scoring alone.
	addedProperties []string

	replyDeadline deadline
	waited        time.Duration // the part of timeoutMs that was used before the search

	participant participant

	modelFromArgument    bool
	minScoreFromArgument bool
	isSweep              bool
	isGraphQL            bool
	graphQLArguments     graphQLArguments
}

func (*plan) Match2Plan() {}

// PrepareQuery checks a rerank and the caller's right to its answers, and has the search fetch what scoring needs.
func (m *module) PrepareQuery(ctx context.Context, principal *models.Principal, params *dto.GetParams) error {
	given, reranked := params.AdditionalProperties.ModuleParams[hook.Field]
	if !reranked {
		return nil
	}
	class := m.host().Schema.ReadOnlyClass(params.ClassName)
	if class == nil || !m.serves(class) {
		return nil
	}
	p := &plan{class: class, tenant: params.Tenant}
	if err := m.prepare(ctx, principal, p, given, params); err != nil {
		return fmt.Errorf("%s: %w", hook.Name, err)
	}
	params.AdditionalProperties.ModuleParams = maps.Clone(params.AdditionalProperties.ModuleParams)
	params.AdditionalProperties.ModuleParams[hook.Field] = p
	return nil
}

func (m *module) prepare(
	ctx context.Context, principal *models.Principal, p *plan, given any, params *dto.GetParams,
) error {
	if params.Group != nil && params.Group.Strategy == "merge" {
		return errors.New("group's type merge blends several questions into one, which cannot be scored; " +
			"use closest, or groupBy")
	}
	args, err := p.readArguments(ctx, given, params)
	if err != nil {
		return err
	}
	if p.participant, err = participantOf(ctx, args); err != nil {
		return err
	}
	if p.settings, err = schema.SettingsOf(p.class); err != nil {
		return err
	}
	p.followed = len(p.settings.QuestionProperties) > 0
	if err := p.override(args); err != nil {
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
	if err := p.chooseQuery(args, params); err != nil {
		return err
	}
	p.replyDeadline = replyDeadline(ctx, p.settings)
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
	if !p.modelFromArgument || m.local == nil {
		return nil
	}
	name, started := p.settings.Model, time.Now()
	err := p.withDeadline(ctx, func(ctx context.Context) error {
		_, err := await(ctx, func() (any, error) { return nil, m.local.Load(name) })
		return err
	})
	p.waited = time.Since(started)
	// Any other failure is left to scoring, and so to onFailure.
	if errors.Is(err, reranker.ErrUnknownModel) {
		return err
	}
	return nil
}

func (p *plan) readArguments(ctx context.Context, given any, params *dto.GetParams) (arguments, error) {
	switch given := given.(type) {
	case graphQLArguments:
		p.isGraphQL, p.graphQLArguments = true, given
		return given.resolve(hook.Variables(ctx))
	case *rank.Params:
		return argumentsOfGRPC(given)
	default:
		return arguments{}, errors.New("the collection names a second reranker; update its moduleConfig to name one")
	}
}

func (p *plan) override(args arguments) error {
	s := &p.settings
	if args.Property != "" && !slices.Contains(s.QuestionProperties, args.Property) {
		if err := schema.CheckText(p.class, args.Property); err != nil {
			return fmt.Errorf(`argument "property": %w`, err)
		}
		s.QuestionProperties = []string{args.Property}
	}
	for i, name := range args.Properties {
		if err := schema.CheckText(p.class, name); err != nil {
			return fmt.Errorf(`argument "properties": %w`, err)
		}
		if slices.Contains(args.Properties[:i], name) {
			return fmt.Errorf(`argument "properties" names %q twice`, name)
		}
		s.QuestionProperties = args.Properties
	}
	if len(s.QuestionProperties) == 0 {
		return fmt.Errorf(`nothing says where %s keeps its questions; `+
			`give rerank a "property", or set "questionProperties"`, p.class.Class)
	}
	if args.Model != "" {
		s.Model, s.Experiment, p.modelFromArgument = args.Model, nil, true
	}
	if args.TopN != nil {
		s.TopN = *args.TopN
	}
	if args.MinScore != nil {
		s.MinScore, p.minScoreFromArgument = *args.MinScore, true
	}
	p.exclude = args.Exclude
	return nil
}

func (p *plan) chooseQuery(args arguments, params *dto.GetParams) error {
	own, err := nearObjectIn(p.class, params.NearObject)
	if err != nil {
		return err
	}
	if own != "" {
		p.exclude = append(p.exclude, own)
	}
	switch {
	case args.Query != nil:
		p.query = *args.Query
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
	if class.MultiTenancyConfig != nil && class.MultiTenancyConfig.Enabled {
		return p.tenant
	}
	return ""
}
