package reranker

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"golang.org/x/sync/errgroup"
)

const (
	// remoteBatch keeps a request under the service's limit on bodies, whatever its texts hold.
	remoteBatch = 256
	// remoteBatchesAtOnce lets replicas share a large request without its filling their queues.
	remoteBatchesAtOnce = 4
)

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
	batches := slices.Collect(slices.Chunk(request.Candidates, remoteBatch))
	parts := make([]Result, len(batches))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(remoteBatchesAtOnce)
	for i, batch := range batches {
		group.Go(func() (err error) {
			parts[i], err = r.scoreBatch(ctx, request, batch)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return Result{}, err
	}
	var result Result
	for _, part := range parts {
		result.Scores = append(result.Scores, part.Scores...)
		result.Stats.Add(part.Stats)
	}
	return result, nil
}

type remoteReply struct {
	Results []struct {
		Index      int
		Score      float64 `json:"relevance_score"`
		AnswerUsed bool    `json:"answer_used"`
	}
	Meta struct{ Stats Stats }
}

func (r remote) scoreBatch(ctx context.Context, request Request, batch []Candidate) (Result, error) {
	body := map[string]any{"model": request.Model, "query": request.Query, "documents": batch, "background": request.Background}
	reply, err := call[remoteReply](ctx, r.pool, http.MethodPost, "/v2/rerank", body)
	if err != nil {
		return Result{}, err
	}
	scores, scored := make([]Score, len(batch)), map[int]bool{}
	for _, result := range reply.Results {
		if result.Index >= 0 && result.Index < len(batch) {
			scores[result.Index], scored[result.Index] = Score{Value: result.Score, AnswerUsed: result.AnswerUsed}, true
		}
	}
	if len(scored) != len(batch) {
		return Result{}, fmt.Errorf("the scoring service scored %d of %d candidates; is it match2 serve?", len(scored), len(batch))
	}
	return Result{Scores: scores, Stats: reply.Meta.Stats}, nil
}
