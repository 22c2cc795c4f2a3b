// Package warming holds the messages of warming. Package reranker sends them, so this one cannot import it.
package warming

import "time"

// Longest is how long a scorer works on one Request. It ends before the timeouts of Weaviate and of a drain.
const Longest = 20 * time.Second

// Request names candidates that the models will be asked about.
type Request[Candidate any] struct {
	Models     []string    `json:"models"`
	Candidates []Candidate `json:"candidates"`
}

// Report is what one process made of a Request.
type Report struct {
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
