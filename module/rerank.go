package module

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/weaviate/weaviate/entities/models"
	"github.com/weaviate/weaviate/entities/moduletools"
	"github.com/weaviate/weaviate/entities/search"
	rankmodels "github.com/weaviate/weaviate/usecases/modulecomponents/additional/models"

	"match2/internal/document"
	"match2/internal/serving/exposure"
	"match2/module/hook"
	"match2/reranker"
	"match2/schema"
)

// run is one rerank of one list of hits.
type run struct {
	*plan
	assignment
	started   time.Time
	hits      []search.Result
	questions []document.Object // what each hit is scored by

	text      string
	documents []reranker.Document
	answerIDs [][]string
	warmed    string // the report of a run that only warms
}

func (m *module) rerank(ctx context.Context, hits []search.Result, params any, _ *int, _ map[string]any, _ moduletools.ClassConfig) ([]search.Result, error) {
	p, prepared := params.(*plan)
	if !prepared {
		return nil, fmt.Errorf("%s needs the Weaviate that `make build` builds, and a Get query", hook.Name)
	}
	r := &run{plan: p, started: time.Now(), text: p.query}
	for _, hit := range hits {
		if !slices.Contains(p.exclude, hit.ID) && hit.Dist <= p.maxDistance {
			r.hits, r.questions = append(r.hits, hit), append(r.questions, questionOf(hit))
		}
	}
	if len(r.hits) == 0 {
		return []search.Result{}, nil
	}
	if p.warmOnly {
		return m.warm(ctx, r)
	}

	ranked, err := m.rank(ctx, r)
	switch {
	case err == nil && r.keepsOrder:
		ranked = r.searchOrder()
		m.record(r, ranked, outcomeSearchOrder)
	case err == nil:
		m.record(r, ranked, outcomeScored)
		m.shadow(r)
	case p.settings.OnFailure == schema.KeepSearchOrder && ctx.Err() == nil && !r.isCallersFault(err):
		m.log.WithField("action", "rerank").WithError(err).Warn("keeping the search's order")
		ranked = r.searchOrder()
		m.record(r, ranked, outcomeFallback)
	default:
		m.count(r, outcomeFailed)
		return nil, fmt.Errorf("%s: %w", hook.Name, err)
	}
	results := r.results(ranked)
	moveProfile(hits[0], results)
	return results, nil
}

// moveProfile keeps a query's profile on its first result, which is where Weaviate puts it and looks for it.
func moveProfile(firstHit search.Result, results []search.Result) {
	for _, key := range []string{"queryProfile", "queryProfileRaw"} {
		if profile, profiled := firstHit.AdditionalProperties[key]; profiled && len(results) > 0 {
			for _, result := range results {
				delete(result.AdditionalProperties, key)
			}
			results[0].AdditionalProperties[key] = profile
		}
	}
}

// isCallersFault leaves out a model that the settings name and the scorers have lost, which no caller can mend.
func (r *run) isCallersFault(err error) bool {
	return errors.Is(err, reranker.ErrInvalid) || errors.Is(err, reranker.ErrUnknownModel) && r.modelIsCallers
}

func (m *module) rank(ctx context.Context, r *run) (ranked []reranker.Ranked, err error) {
	err = r.inTime(ctx, func(ctx context.Context) (err error) {
		if r.nearObject != "" {
			r.text, err = m.questionOfNearObject(ctx, r.plan)
		}
		r.assignment = r.assign(r.text)
		if err == nil && !r.keepsOrder {
			ranked, err = m.score(ctx, r)
		}
		return err
	})
	return ranked, err
}

func (m *module) score(ctx context.Context, r *run) ([]reranker.Ranked, error) {
	leave, err := m.queue.Enter()
	if err != nil {
		return nil, err
	}
	defer leave()
	if r.documents, r.answerIDs, err = m.documents(ctx, r.plan, r.questions); err != nil {
		return nil, err
	}
	m.metrics.readSeconds.Observe(time.Since(r.started).Seconds())
	query, documents := r.rankQuery(), r.documents
	ranking, err := await(ctx, func() (reranker.Ranking, error) { return reranker.Rank(ctx, m.scorer, query, documents) })
	return ranking.Results, err
}

func (r *run) rankQuery() reranker.Query {
	return reranker.Query{Model: r.model, Text: r.text, TopN: r.settings.TopN, MinScore: r.minScore, Tenant: r.tenant}
}

func (r *run) searchOrder() []reranker.Ranked {
	count := len(r.hits)
	if r.settings.TopN > 0 {
		count = min(count, r.settings.TopN)
	}
	ranked := make([]reranker.Ranked, count)
	for i := range ranked {
		ranked[i] = reranker.Ranked{Index: i, Score: exposure.FallbackScore, Answer: reranker.NoAnswer}
	}
	return ranked
}

func (r *run) results(ranked []reranker.Ranked) []search.Result {
	results := make([]search.Result, len(ranked))
	for i, place := range ranked {
		hit := r.hits[place.Index]
		// A copy, because the groups that one object heads share its map.
		hit.AdditionalProperties = maps.Clone(hit.AdditionalProperties)
		if hit.AdditionalProperties == nil {
			hit.AdditionalProperties = models.AdditionalProperties{}
		}
		hit.AdditionalProperties[hook.Field] = r.verdictOn(place)
		// Or generate would send them to its provider, though the query never selected them.
		for _, name := range r.addedProperties {
			delete(objectOf(hit).Properties, name)
		}
		results[i] = hit
	}
	return results
}

func (r *run) verdictOn(place reranker.Ranked) any {
	if !r.isGraphQL {
		return []*rankmodels.RankResult{{Score: &place.Score}} // gRPC takes this type and no other
	}
	v := verdict{Score: place.Score, Cut: place.Cut.Names(), Arm: orNull(r.arm), QueryID: r.queryID, Warmed: orNull(r.warmed), arguments: r.written}
	if place.Score != exposure.FallbackScore {
		v.Model = &r.model
	}
	v.Wording = orNull(place.Wording)
	if place.Answer != reranker.NoAnswer {
		v.AnswerUsed, v.AnswerID = true, &r.answerIDs[place.Index][place.Answer]
	}
	return []verdict{v}
}
