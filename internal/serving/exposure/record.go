// Package exposure assigns queries to an experiment's arms and logs what each was shown.
package exposure

import "time"

// Format is the version of Record.
const Format = 1

// FallbackScore marks results that kept the search's order. No model gives it.
const FallbackScore = -1

// A query whose header OptOutHeader is OptOut joins no arm, has no shadow, and is not logged.
const (
	OptOutHeader = "X-Match2-Experiment"
	OptOut       = "off"
)

// Record is one line of the exposure log. It holds no user's text.
type Record struct {
	Format     int       `json:"format"`
	Time       time.Time `json:"time"`
	QueryID    string    `json:"queryId"`
	Collection string    `json:"collection"`
	Tenant     string    `json:"tenant,omitempty"`
	Model      string    `json:"model"`
	// Experiment, Arm, Unit and Shares are set when an experiment chose the model.
	Experiment string             `json:"experiment,omitempty"`
	Arm        string             `json:"arm,omitempty"`
	Unit       string             `json:"unit,omitempty"`
	Shares     map[string]float64 `json:"shares,omitempty"` // by arm, as configured
	// SearchOrder marks a query whose arm has no model. Its results have FallbackScore, though nothing failed.
	SearchOrder bool `json:"searchOrder,omitempty"`
	// Shadow marks a ranking that nobody saw. The one shown has the same QueryID.
	Shadow       bool     `json:"shadow,omitempty"`
	Milliseconds float64  `json:"ms"`
	Results      []Result `json:"results"`
}

// Result is one object that a query returned. Ranks start at 1.
type Result struct {
	ID         string  `json:"id"`
	Rank       int     `json:"rank"`
	SearchRank int     `json:"searchRank"`
	Score      float64 `json:"score"`
}
