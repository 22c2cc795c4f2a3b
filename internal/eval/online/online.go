// Package online joins exposure logs with what users chose, and reports which arm of an experiment did better.
package online

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"match2/internal/render"
)

// Format is the version of Report as JSON.
const Format = 1

// Options say what to join. The zero value reports on the logs alone.
type Options struct {
	Outcomes string // A table of the results that users clicked or accepted.
	// The user's names for its columns. An empty one is found by its usual names.
	QueryColumn, ResultColumn, OutcomeColumn string
	IDPrefix, Encoding                       string
	// Baseline is the arm that the others are compared with.
	// If empty: "control", else one in the search's order, else the first by name.
	Baseline string
	OnNote   func(note string)
}

// Report is what the logs show. Its shares and rates lie from 0 to 1.
type Report struct {
	Format  int `json:"format"`
	Queries int `json:"queries"`
	// Outcomes counts the chosen results that were found in the log. It is nil without a file of them.
	Outcomes *int         `json:"outcomes,omitempty"`
	Groups   []*Group     `json:"groups"`
	Shadows  []Shadow     `json:"shadows,omitempty"`
	Problems render.Tally `json:"problems"`
}

// joiner is one pass over the logs.
type joiner struct {
	Options
	report         Report
	outcomes       []*outcome // in the file's order
	outcomesOf     map[string][]*outcome
	shown, shadows map[request]*ranking
}

// Join reads the logs, such as those of a cluster's nodes, in any order.
func Join(ctx context.Context, logs []string, options Options) (*Report, error) {
	j := &joiner{
		Options: options, report: Report{Format: Format, Problems: render.Tally{}},
		outcomesOf: map[string][]*outcome{}, shown: map[request]*ranking{}, shadows: map[request]*ranking{},
	}
	if err := j.readOutcomes(ctx); err != nil {
		return nil, fmt.Errorf("%s: %w", j.Outcomes, err)
	}
	for _, path := range logs {
		if err := j.readLog(ctx, path); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	if len(j.shown) == 0 {
		err := errors.New("the log holds no query; give the file that MATCH2_EXPOSURE_LOG names, " +
			"once Weaviate has reranked something")
		if bad := j.report.Problems.Of(badRecord); bad.Count > 0 {
			err = fmt.Errorf("%w (%s)", err, bad.Names[0])
		}
		return nil, err
	}
	if err := j.countOutcomes(); err != nil {
		return nil, fmt.Errorf("%s: %w", j.Outcomes, err)
	}

	report := &j.report
	report.Queries = len(j.shown)
	j.measureShadows()
	slices.SortFunc(report.Groups, func(a, b *Group) int {
		return cmp.Or(cmp.Compare(a.Collection, b.Collection), a.From.Compare(b.From))
	})
	for _, group := range report.Groups {
		group.measure(options)
	}
	hasBaseline := func(g *Group) bool { return g.Baseline == j.Baseline }
	if j.Baseline != "" && !slices.ContainsFunc(report.Groups, hasBaseline) {
		return nil, fmt.Errorf("no experiment in the log has an arm %q with queries; check --baseline", j.Baseline)
	}
	return report, nil
}
