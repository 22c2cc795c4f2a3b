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

// WarmFor is how long a scorer works on one WarmRequest. It ends before the timeouts of Weaviate and of a drain.
const WarmFor = 20 * time.Second

// Warmer is a Scorer that can encode candidates ahead of queries, in the time that queries leave free.
type Warmer interface {
	// Warm reports on each process that scores.
	Warm(ctx context.Context, request WarmRequest) ([]Warmth, error)
}

// WarmRequest names candidates that the models will be asked about.
type WarmRequest struct {
	Models     []string    `json:"models"`
	Candidates []Candidate `json:"candidates"`
}

// Warmth is what one process made of a WarmRequest.
type Warmth struct {
	Replica string `json:"replica,omitempty"` // its address, unless it is this process
	Error   string `json:"error,omitempty"`   // why that replica failed
	// Unfinished asks for the same request again. What was done is kept.
	Unfinished bool `json:"unfinished"`

	Texts   int    `json:"texts"`
	Encoded int    `json:"encoded"` // those of Texts that were not cached
	Bytes   uint64 `json:"bytes"`   // about what Texts take
	Room    uint64 `json:"room"`    // what the process can keep
	OnDisk  bool   `json:"on_disk"` // else it keeps them only in memory
}

// Warm asks every replica, as a query may go to any.
func (r remote) Warm(ctx context.Context, request WarmRequest) ([]Warmth, error) {
	request.Candidates = Request{Candidates: request.Candidates}.Clipped().Candidates
	reports := make([]Warmth, len(r.pool.replicas))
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

func (r remote) warmReplica(ctx context.Context, replica *replica, request WarmRequest, sum *Warmth) error {
	ctx, cancel := context.WithTimeout(ctx, 2*WarmFor+10*time.Second)
	defer cancel()
	started := time.Now()
	for batch := range slices.Chunk(request.Candidates, remoteBatch) {
		if sum.Unfinished = sum.Unfinished || time.Since(started) > WarmFor; sum.Unfinished {
			break
		}
		var part Warmth
		body, err := json.Marshal(WarmRequest{request.Models, batch})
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

var _ Warmer = remote{}
