package reranker

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"
	"time"
)

// warmBatch candidates are few enough to end within WarmTime, and to stay under the service's limit on bodies.
const warmBatch = 256

// Warm gives each replica its share. That of one which is down goes to no other, whose store has its own to hold. It implements Warmer.
func (r remote) Warm(ctx context.Context, request WarmRequest) ([]WarmReport, error) {
	request.Candidates = Request{Candidates: request.Candidates}.Clipped().Candidates
	keys := keysOf(request.Candidates)
	shares := divide(r.pool.replicas, keys, placesOf(keys))
	reports := make([]WarmReport, len(r.pool.replicas))
	var asking sync.WaitGroup
	for i, replica := range r.pool.replicas {
		asking.Go(func() {
			report, own := &reports[i], request
			report.Replica, report.Share = replica.address(), len(reports) > 1
			own.Candidates = candidatesAt(request.Candidates, shares[replica])
			switch err := r.warmReplica(ctx, replica, own, report); {
			case errors.Is(err, ErrBusy):
				report.Unfinished = true
			case err != nil:
				report.Error = err.Error()
			}
		})
	}
	asking.Wait()
	return reports, ctx.Err()
}

func (r remote) warmReplica(ctx context.Context, replica *replica, request WarmRequest, sum *WarmReport) error {
	ctx, cancel := context.WithTimeout(ctx, 2*WarmTime+10*time.Second)
	defer cancel()
	started := time.Now()
	batches := slices.Collect(slices.Chunk(request.Candidates, warmBatch))
	if len(batches) == 0 {
		batches = [][]Candidate{{}} // It still tells of its store.
	}
	for _, batch := range batches {
		if sum.Unfinished = sum.Unfinished || time.Since(started) > WarmTime; sum.Unfinished {
			break
		}
		var part WarmReport
		request.Candidates = batch
		if err := r.pool.send(ctx, replica, http.MethodPost, "/warm", request, &part); err != nil {
			return err
		}
		sum.Texts, sum.Encoded, sum.Bytes = sum.Texts+part.Texts, sum.Encoded+part.Encoded, sum.Bytes+part.Bytes
		sum.Room, sum.OnDisk, sum.Unfinished = part.Room, part.OnDisk, part.Unfinished
	}
	return nil
}
