package remote

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"
	"time"

	"match2/reranker"
)

// warmBatch candidates are few enough to end within reranker.WarmTime.
const warmBatch = 256

// Warm gives each replica its shard. A down replica's shard is not reassigned, because that would evict other entries.
func (s *Scorer) Warm(ctx context.Context, request reranker.WarmRequest) ([]reranker.WarmReport, error) {
	request.Candidates = reranker.Request{Candidates: request.Candidates}.Clipped().Candidates
	keys := keysOf(request.Candidates)
	shards := divide(s.replicas, keys, indicesOf(keys))
	reports := make([]reranker.WarmReport, len(s.replicas))
	var asking sync.WaitGroup
	for i, replica := range s.replicas {
		asking.Go(func() {
			report, own := &reports[i], request
			report.Replica, report.Share = replica.address, len(reports) > 1
			own.Candidates = candidatesAt(request.Candidates, shards[replica])
			switch err := s.warmReplica(ctx, replica, own, report); {
			case errors.Is(err, reranker.ErrBusy):
				report.Unfinished = true
			case err != nil:
				report.Error = err.Error()
			}
		})
	}
	asking.Wait()
	return reports, ctx.Err()
}

func (s *Scorer) warmReplica(
	ctx context.Context, replica *replica, request reranker.WarmRequest, sum *reranker.WarmReport,
) error {
	ctx, cancel := context.WithTimeout(ctx, 2*reranker.WarmTime+10*time.Second)
	defer cancel()
	started := time.Now()
	var batches [][]reranker.Candidate
	for _, indices := range batchesOf(request.Candidates, indicesOf(keysOf(request.Candidates))) {
		batches = slices.AppendSeq(batches, slices.Chunk(candidatesAt(request.Candidates, indices), warmBatch))
	}
	if len(batches) == 0 {
		batches = [][]reranker.Candidate{{}} // It still tells of its store.
	}
	for _, batch := range batches {
		if sum.Unfinished = sum.Unfinished || time.Since(started) > reranker.WarmTime; sum.Unfinished {
			break
		}
		var part reranker.WarmReport
		request.Candidates = batch
		if err := s.send(ctx, replica, http.MethodPost, "/warm", request, &part); err != nil {
			return err
		}
		sum.Texts, sum.Encoded, sum.Bytes = sum.Texts+part.Texts, sum.Encoded+part.Encoded, sum.Bytes+part.Bytes
		sum.Room, sum.OnDisk, sum.Unfinished = part.Room, part.OnDisk, part.Unfinished
	}
	return nil
}
