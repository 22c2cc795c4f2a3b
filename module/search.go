package module

import (
	"math"
	"slices"
	"strings"

	"github.com/weaviate/weaviate/entities/dto"
	"github.com/weaviate/weaviate/entities/filters"
	"github.com/weaviate/weaviate/entities/models"
	"github.com/weaviate/weaviate/entities/modulecapabilities"
	weaviateschema "github.com/weaviate/weaviate/entities/schema"
	"github.com/weaviate/weaviate/entities/schema/crossref"
	"github.com/weaviate/weaviate/entities/search"
	"github.com/weaviate/weaviate/entities/searchparams"
	"github.com/weaviate/weaviate/usecases/modulecomponents/arguments/nearText"

	"match2/internal/document"
)

// distanceSlack is the rounding that Weaviate tolerates when it applies a distance.
const distanceSlack = 1e-6

// textOfSearch returns what the search looks for, if that is text.
func textOfSearch(params *dto.GetParams) string {
	hybrid := params.HybridSearch
	switch {
	case params.KeywordRanking != nil:
		return params.KeywordRanking.Query
	case hybrid != nil && hybrid.Query == "" && hybrid.NearTextParams != nil:
		return strings.Join(hybrid.NearTextParams.Values, " ")
	case hybrid != nil:
		return hybrid.Query
	}
	if near, isText := params.ModuleParams["nearText"].(*nearText.NearTextParams); isText {
		return strings.Join(near.Values, " ")
	}
	return ""
}

// nearObjectIn returns the id that a nearObject search starts from, unless it lies in another collection.
func nearObjectIn(class *models.Class, near *searchparams.NearObject) (string, error) {
	if near == nil {
		return "", nil
	}
	if near.ID != "" {
		return canonicalID(near.ID)
	}
	beacon, err := crossref.Parse(near.Beacon)
	if err != nil || !document.MayPointInto(beacon, class) {
		return "", err
	}
	return canonicalID(string(beacon.TargetID))
}

func (p *plan) adjustSearch(params *dto.GetParams) {
	p.selectProperties(params)
	p.maxDistance = maxDistance(params)
	// A cursor takes no filter. There the excluded objects are dropped from the hits.
	if len(p.args.Exclude) > 0 && params.Cursor == nil {
		params.Filters = without(params.Filters, p.class.Class, p.args.Exclude)
	}
}

// selectProperties adds what scoring reads, because Weaviate loads only selected properties.
func (p *plan) selectProperties(params *dto.GetParams) {
	reference := p.settings.Answer.Reference
	params.AdditionalProperties.NoProps = false
	params.Properties = slices.Clone(params.Properties)
	for _, name := range append(document.Builder{Settings: p.settings}.Properties(p.class), reference) {
		if name == "" || params.Properties.FindProperty(name) != nil {
			continue
		}
		params.Properties = append(params.Properties, search.SelectProperty{Name: name, IsPrimitive: name != reference})
		// Groups are made, and their hits copied, from the same properties after reranking.
		if params.GroupBy == nil {
			p.addedProperties = append(p.addedProperties, name)
		}
	}
}

// without filters objects out of the search itself, so that they do not count towards limit or skew autocut.
func without(filter *filters.LocalFilter, className string, ids []string) *filters.LocalFilter {
	clause := idClause(filters.ContainsNone, className, ids)
	if filter != nil && filter.Root != nil {
		clause = filters.Clause{Operator: filters.OperatorAnd, Operands: []filters.Clause{*filter.Root, clause}}
	}
	return &filters.LocalFilter{Root: &clause}
}

func idClause(operator filters.Operator, className string, ids []string) filters.Clause {
	return filters.Clause{
		Operator: operator,
		On:       &filters.Path{Class: weaviateschema.ClassName(className), Property: filters.InternalPropID},
		Value:    &filters.Value{Value: ids, Type: weaviateschema.DataTypeText},
	}
}

func maxDistance(params *dto.GetParams) float32 {
	bound := func(certainty, distance float64, withDistance bool) float32 {
		switch {
		case certainty != 0:
			return float32(2*(1-certainty)) + distanceSlack
		case withDistance:
			return float32(distance) + distanceSlack
		}
		return math.MaxFloat32
	}
	if near := params.NearVector; near != nil {
		return bound(near.Certainty, near.Distance, near.WithDistance)
	}
	if near := params.NearObject; near != nil {
		return bound(near.Certainty, near.Distance, near.WithDistance)
	}
	for _, param := range params.ModuleParams {
		if near, isNear := param.(modulecapabilities.NearParam); isNear {
			return bound(near.GetCertainty(), near.GetDistance(), near.SimilarityMetricProvided())
		}
	}
	return math.MaxFloat32
}
