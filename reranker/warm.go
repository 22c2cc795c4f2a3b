package reranker

import (
	"context"
	"time"
)

// WarmTime is how long a scorer works on one WarmRequest. It ends before the timeouts of Weaviate and of a drain.
const WarmTime = 20 * time.Second

// Warmer is a Scorer that can encode candidates ahead of queries, in the time that queries leave free.
type Warmer interface {
	// Warm reports on each process that scores.
	Warm(ctx context.Context, request WarmRequest) ([]WarmReport, error)
}

// WarmRequest names candidates that the models will be asked about.
type WarmRequest struct {
	Models     []string    `json:"models"`
	Candidates []Candidate `json:"candidates"`
	Tenant     string      `json:"tenant,omitempty"` // as in Request
}

// WarmReport is what one process made of a WarmRequest.
type WarmReport struct {
	Replica string `json:"replica,omitempty"` // its address, unless it is this process
	Error   string `json:"error,omitempty"`   // why that replica failed
	Share   bool   `json:"share,omitempty"`   // it got only its share of the candidates
	// Unfinished asks for the same request again. What was done is kept.
	Unfinished bool `json:"unfinished"`

	Texts   int    `json:"texts"`
	Encoded int    `json:"encoded"` // those of Texts that were not cached
	Bytes   uint64 `json:"bytes"`   // about what Texts take
	Room    uint64 `json:"room"`    // what the process can keep
	OnDisk  bool   `json:"on_disk"` // else it keeps them only in memory
}
