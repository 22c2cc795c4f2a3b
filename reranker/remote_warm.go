package reranker

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"sync"
	"time"
)

// warmBatch candidates are few enough to end within WarmTime, and to stay under the service's limit on bodies.
const warmBatch = 256

// Warm asks every replica, as a query may go to any. It implements Warmer.
func (r remote) Warm(ctx context.Context, request WarmRequest) ([]WarmReport, error) {
	request.Candidates = Request{Candidates: request.Candidates}.Clipped().Candidates
	reports := make([]WarmReport, len(r.pool.replicas))
	var asking sync.WaitGroup
	for i, replica := range r.pool.replicas {
		asking.Go(func() {
			report := &reports[i]
			// The address goes to callers, so it loses its user name too.
			report.Replica = replica.url.Scheme + "://" + replica.url.Host + replica.url.Path
			switch err := r.warmReplica(ctx, replica, request, report); {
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
	for batch := range slices.Chunk(request.Candidates, warmBatch) {
		if sum.Unfinished = sum.Unfinished || time.Since(started) > WarmTime; sum.Unfinished {
			break
		}
		var part WarmReport
		body, err := json.Marshal(WarmRequest{Models: request.Models, Candidates: batch, Tenant: request.Tenant})
		if err == nil {
			err = r.pool.send(ctx, replica, http.MethodPost, "/warm", body, &part)
		}
		if err != nil {
			return err
		}
		sum.Texts, sum.Encoded, sum.Bytes = sum.Texts+part.Texts, sum.Encoded+part.Encoded, sum.Bytes+part.Bytes
		sum.Room, sum.OnDisk, sum.Unfinished = part.Room, part.OnDisk, part.Unfinished
	}
	return nil
}
