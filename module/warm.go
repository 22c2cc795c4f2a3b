package module

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/weaviate/weaviate/entities/search"

	"match2/internal/serving"
	"match2/internal/serving/exposure"
	"match2/module/hook"
	"match2/reranker"
)

// warm encodes the hits as a query would read them. It is no query, so it is neither counted nor logged as one.
func (m *module) warm(ctx context.Context, r *run) ([]search.Result, error) {
	scorers, err := m.warmScorers(ctx, r)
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
	r.warmed = string(report)
	all := make([]reranker.Ranked, len(r.hits))
	for i := range all {
		all[i] = reranker.Ranked{Index: i, Score: exposure.FallbackScore, Answer: reranker.NoAnswer}
	}
	return r.results(all), nil
}

func (m *module) warmScorers(ctx context.Context, r *run) ([]reranker.WarmReport, error) {
	if m.warmer == nil {
		return nil, errors.New("its scorer cannot be warmed")
	}
	leave, err := m.queue.EnterToWarm()
	if err != nil {
		return nil, err
	}
	defer leave()
	documents, _, err := m.documents(ctx, r.plan, r.questions)
	if err != nil {
		return nil, err
	}
	request := reranker.WarmRequest{Models: serving.ModelsOf(r.settings), Candidates: reranker.CandidatesOf(documents), Tenant: r.tenant}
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
