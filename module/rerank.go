package module

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/weaviate/weaviate/entities/moduletools"
	"github.com/weaviate/weaviate/entities/search"

	"match2/internal/serving/exposure"
	"match2/module/hook"
	"match2/reranker"
	"match2/schema"
)

// ranking is the order of a query's hits. Its documents and answerIDs are by hit, and nil if nothing was scored.
type ranking struct {
	results   []reranker.Ranked
	documents []reranker.Document
	answerIDs [][]string
}

// rerank is what Weaviate calls after the search, with the plan that PrepareQuery made.
func (m *module) rerank(
	ctx context.Context, found []search.Result, params any, _ *int, _ map[string]any, _ moduletools.ClassConfig,
) ([]search.Result, error) {
	p, prepared := params.(*plan)
	if !prepared {
		return nil, fmt.Errorf("%s needs the Weaviate that `make build` builds, and a Get query", hook.Name)
	}
	hits := slices.DeleteFunc(slices.Clone(found), p.excludes)
	if len(hits) == 0 {
		return []search.Result{}, nil
	}

	started := time.Now()
	var assigned assignment
	var ranked ranking
	err := p.withDeadline(ctx, func(ctx context.Context) error {
		text, err := m.queryText(ctx, p)
		// A failed query also counts for its arm.
		if assigned = p.assign(text); err == nil && !assigned.keepsOrder() {
			ranked, err = m.score(ctx, p, assigned.query, hits)
		}
		return err
	})
	for _, hit := range hits {
		assigned.hitIDs = append(assigned.hitIDs, questionOf(hit).ID)
	}
	switch {
	case err == nil && assigned.keepsOrder():
		ranked = searchOrderOf(len(hits), p.settings.TopN)
		m.record(p, assigned, started, ranked.results, outcomeSearchOrder)
	case err == nil:
		m.record(p, assigned, started, ranked.results, outcomeScored)
		m.shadow(p, assigned, ranked.documents)
	case p.settings.OnFailure == schema.KeepSearchOrder && ctx.Err() == nil && !p.isClientError(err):
		m.log.WithField("action", "rerank").WithError(err).Warn("keeping the search's order")
		ranked = searchOrderOf(len(hits), p.settings.TopN)
		m.record(p, assigned, started, ranked.results, outcomeFallback)
	default:
		m.count(assigned, outcomeFailed)
		return nil, fmt.Errorf("%s: %w", hook.Name, err)
	}
	results := p.resultsOf(hits, assigned, ranked)
	moveProfile(found[0], results)
	return results, nil
}

func (p *plan) excludes(hit search.Result) bool {
	return slices.Contains(p.args.Exclude, string(hit.ID)) || hit.Dist > p.maxDistance
}

// isClientError counts an unknown model as a client error only if the query named it.
func (p *plan) isClientError(err error) bool {
	return errors.Is(err, reranker.ErrInvalid) || errors.Is(err, reranker.ErrUnknownModel) && p.args.Model != ""
}

func (m *module) score(ctx context.Context, p *plan, query reranker.Query, hits []search.Result) (ranking, error) {
	leave, err := m.queue.Enter()
	if err != nil {
		return ranking{}, err
	}
	defer leave()
	started := time.Now()
	documents, answerIDs, err := m.documents(ctx, p, hits)
	if err != nil {
		return ranking{}, err
	}
	m.metrics.readSeconds.Observe(time.Since(started).Seconds())
	results, err := m.rank(ctx, query, documents)
	return ranking{results: results, documents: documents, answerIDs: answerIDs}, err
}

func (m *module) rank(ctx context.Context, q reranker.Query, documents []reranker.Document) ([]reranker.Ranked, error) {
	ranked, err := await(ctx, func() (reranker.Ranking, error) { return reranker.Rank(ctx, m.scorer, q, documents) })
	return ranked.Results, err
}

// searchOrderOf keeps the first topN hits in the search's order, or all if topN is 0.
func searchOrderOf(hits, topN int) ranking {
	if topN > 0 {
		hits = min(hits, topN)
	}
	results := make([]reranker.Ranked, hits)
	for i := range results {
		results[i] = reranker.Ranked{Index: i, Score: exposure.FallbackScore, Answer: reranker.NoAnswer}
	}
	return ranking{results: results}
}
