package reranker

import "time"

// SweepRequest asks a Weaviate node or a service how far it has encoded a collection.
type SweepRequest struct {
	Collection string   `json:"collection"`
	Tenants    []string `json:"tenants,omitempty"` // empty for all
	Now        bool     `json:"now,omitempty"`     // also ends the rest before the next sweep
}

// SweepReport answers a SweepRequest.
type SweepReport struct {
	Node string `json:"node,omitempty"` // of Weaviate
	// Started counts the sweeps. Compared counts those that have erased what is gone and found what is missing.
	Started  int    `json:"started"`
	Compared int    `json:"compared"`
	Error    string `json:"error,omitempty"` // why the last sweep could not list the collections
	// Scorers is empty if the collection is not followed.
	Scorers  []SweepStatus  `json:"scorers"`
	Active   int            `json:"active_tenants"` // 1 for a collection without tenants
	Inactive int            `json:"inactive_tenants"`
	Settings map[string]any `json:"settings,omitempty"` // with which a service follows it
}

// SweepStatus is one scorer's share of a collection's active tenants.
type SweepStatus struct {
	Replica    string    `json:"replica,omitempty"` // empty for the process that reports
	Candidates int       `json:"candidates"`
	Encoded    int       `json:"encoded"`
	Swept      time.Time `json:"swept,omitzero"` // every change before this has been seen
	Full       bool      `json:"full,omitempty"` // the rest does not fit
	Error      string    `json:"error,omitempty"`
}
