package reranker

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"sync"
	"time"

	"match2/internal/warming"
)

// Warm asks every replica, as a query may go to any. It implements backstage.Warmer.
func (r remote) Warm(ctx context.Context, request warming.Request[Candidate]) ([]warming.Report, error) {
	request.Candidates = Request{Candidates: request.Candidates}.Clipped().Candidates
	reports := make([]warming.Report, len(r.pool.replicas))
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

func (r remote) warmReplica(ctx context.Context, replica *replica, request warming.Request[Candidate], sum *warming.Report) error {
	ctx, cancel := context.WithTimeout(ctx, 2*warming.Longest+10*time.Second)
	defer cancel()
	started := time.Now()
	for batch := range slices.Chunk(request.Candidates, remoteBatch) {
		if sum.Unfinished = sum.Unfinished || time.Since(started) > warming.Longest; sum.Unfinished {
			break
		}
		var part warming.Report
		body, err := json.Marshal(warming.Request[Candidate]{Models: request.Models, Candidates: batch})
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
