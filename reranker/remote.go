package reranker

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"

	"match2/internal/serving/wire"
)

// remoteBatchBytes of text stay under the service's limit on bodies, even if JSON spells each byte as six.
// All but the largest requests are one batch, so one replica scores them, whatever models the others have.
const remoteBatchBytes = 8 << 20

// candidatesPerDeadline get one defaultDeadline, and a larger request more.
const candidatesPerDeadline = 256

// remote scores on a pool of match2 serve replicas.
type remote struct{ pool *pool }

// NewRemote returns a Scorer that spreads requests over the match2 serve replicas at urls.
// When one fails, or has used half of the time that was left, one other is asked too.
func NewRemote(urls []string, apiKey string) (Scorer, error) {
	pool, err := newPool(urls, apiKey)
	if err != nil {
		return nil, err
	}
	return remote{pool}, nil
}

func (r remote) Models(ctx context.Context) ([]Model, error) {
	meta, err := call[struct{ Models []Model }](ctx, r.pool, http.MethodGet, "/meta", nil)
	return meta.Models, err
}

func (r remote) Score(ctx context.Context, request Request) (Result, error) {
	if err := request.Validate(); err != nil {
		return Result{}, err
	}
	request = request.Clipped()
	var result Result
	for i, batch := range batchesOf(request.Candidates) {
		part, err := r.scoreBatch(ctx, request, batch)
		if err != nil {
			return Result{}, err
		}
		if i > 0 && part.StandIn != result.StandIn {
			return Result{}, fmt.Errorf("the replicas score with different models, as only some have %s in place of the one asked for; "+
				"run `match2 fetch` on those", cmp.Or(part.StandIn, result.StandIn))
		}
		result.Scores, result.StandIn = append(result.Scores, part.Scores...), part.StandIn
		result.Stats.Add(part.Stats)
	}
	return result, nil
}

func batchesOf(candidates []Candidate) (batches [][]Candidate) {
	room := 0
	for _, candidate := range candidates {
		size := len(candidate.Question) + len(candidate.Answer) + len(candidate.WordingOf)
		if len(batches) == 0 || size > room {
			batches, room = append(batches, nil), remoteBatchBytes
		}
		last := len(batches) - 1
		batches[last], room = append(batches[last], candidate), room-size
	}
	return batches
}

func (r remote) scoreBatch(ctx context.Context, request Request, batch []Candidate) (Result, error) {
	body := wire.Request[[]Candidate]{
		Model: request.Model, Query: request.Query, Documents: batch, Background: request.Background, Tenant: request.Tenant,
	}
	if slices.ContainsFunc(batch, func(c Candidate) bool { return c.WordingOf != "" }) {
		for i := range batch {
			// The batch is ours, as Clipped has copied it.
			body.WordingOf, batch[i].WordingOf = append(body.WordingOf, batch[i].WordingOf), ""
		}
	}
	ctx, cancel := withDefaultDeadline(ctx, 1+len(batch)/candidatesPerDeadline)
	defer cancel()
	reply, err := call[wire.Reply[Stats]](ctx, r.pool, http.MethodPost, wire.Path, body)
	if err != nil {
		return Result{}, err
	}
	results, err := wire.InDocumentOrder(reply.Results, len(batch))
	if err != nil {
		return Result{}, fmt.Errorf("%w; is the scoring service match2 serve?", err)
	}
	result := Result{Stats: reply.Meta.Stats}
	if reply.Model != cmp.Or(request.Model, DefaultModel) {
		result.StandIn = reply.Model
	}
	for _, scored := range results {
		result.Scores = append(result.Scores, Score{Value: *scored.Score, AnswerUsed: scored.AnswerUsed, Cut: cutOf(scored.Cut)})
	}
	return result, nil
}

// cutOf reads what Cut.Names wrote.
func cutOf(names []string) Cut {
	return Cut{Query: slices.Contains(names, "query"), Question: slices.Contains(names, "question"), Answer: slices.Contains(names, "answer")}
}
