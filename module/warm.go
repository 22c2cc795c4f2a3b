package module

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/weaviate/weaviate/entities/search"

	"match2/internal/serving"
	"match2/module/hook"
	"match2/reranker"
)

// warm encodes the hits as a query would read them. It is no query, so it is neither counted nor logged as one.
func (m *module) warm(ctx context.Context, p *plan, hits []search.Result) ([]search.Result, error) {
	scorers, err := m.warmScorers(ctx, p, hits)
	if errors.Is(err, reranker.ErrBusy) {
		scorers, err = []reranker.WarmReport{{Unfinished: true}}, nil
	}
	var report []byte
	if err == nil {
		report, err = json.Marshal(serving.NodeWarmth{Node: m.node, Scorers: scorers})
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", hook.Name, err)
	}
	// Each result gets the report, because Weaviate may yet hide some as expired.
	results := p.resultsOf(hits, assignment{}, searchOrderOf(len(hits), 0))
	for _, result := range results {
		if own, isGraphQL := result.AdditionalProperties[hook.Field].([]rerankResult); isGraphQL {
			own[0].Warmed = new(string(report))
		}
	}
	return results, nil
}

func (m *module) warmScorers(ctx context.Context, p *plan, hits []search.Result) ([]reranker.WarmReport, error) {
	if m.warmer == nil {
		return nil, errors.New("its scorer cannot be warmed")
	}
	leave, err := m.queue.EnterToWarm()
	if err != nil {
		return nil, err
	}
	defer leave()
	documents, _, err := m.documents(ctx, p, questionsOf(hits))
	if err != nil {
		return nil, err
	}
	request := reranker.WarmRequest{Models: serving.ModelsOf(p.settings), Candidates: reranker.CandidatesOf(documents), Tenant: p.tenant}
	if len(request.Candidates) > reranker.MaxCandidates {
		// A wording is encoded alike beside each answer, so once is enough.
		seen := map[string]bool{}
		request.Candidates = slices.DeleteFunc(request.Candidates, func(c reranker.Candidate) (repeated bool) {
			repeated, seen[c.Question] = c.WordingOf != "" && seen[c.Question], true
			return repeated
		})
	}
	if len(request.Candidates) > reranker.MaxCandidates {
		return nil, fmt.Errorf("%d candidates are more than the %d that can be warmed at once; lower the limit", len(request.Candidates), reranker.MaxCandidates)
	}
	return m.warmer.Warm(ctx, request)
}
