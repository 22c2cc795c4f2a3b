// Package online joins exposure logs with what users chose, and reports which arm of an experiment did better.
package online

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"slices"

	"match2/internal/render"
)

// Format is the version of Report as JSON.
const Format = 1

// Options say what to join. The zero value reports on the logs alone.
type Options struct {
	Outcomes string // A table of the results that users clicked or accepted.
	Columns  Columns
	IDPrefix string
	Encoding string
	// The arm that the others are compared with.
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
	Groups   []Group      `json:"groups"`
	Shadows  []Shadow     `json:"shadows,omitempty"`
	Problems render.Tally `json:"problems"`
}

// joiner is one pass over the logs.
type joiner struct {
	options        Options
	seed           maphash.Seed
	problems       render.Tally
	outcomes       outcomes
	groups         map[groupKey]*traffic
	shown, shadows map[request]*ranking
	shadowOrder    []request
}

// Join reads the logs, such as those of a cluster's nodes, in any order.
func Join(ctx context.Context, logs []string, options Options) (*Report, error) {
	j := &joiner{
		options: options, seed: maphash.MakeSeed(), problems: render.Tally{},
		outcomes: outcomes{byQuery: map[string][]*outcome{}},
		groups:   map[groupKey]*traffic{}, shown: map[request]*ranking{}, shadows: map[request]*ranking{},
	}
	if options.Outcomes != "" {
		if err := j.readOutcomes(ctx); err != nil {
			return nil, fmt.Errorf("%s: %w", options.Outcomes, err)
		}
	}
	for _, path := range logs {
		if err := j.readLog(ctx, path); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	if len(j.shown) == 0 {
		return nil, j.emptyLog()
	}
	if err := j.countUnjoined(); err != nil {
		return nil, fmt.Errorf("%s: %w", options.Outcomes, err)
	}

	report := &Report{Format: Format, Queries: len(j.shown), Groups: j.measureGroups(), Shadows: j.measureShadows()}
	hasBaseline := func(g Group) bool { return g.Baseline == options.Baseline }
	if options.Baseline != "" && !slices.ContainsFunc(report.Groups, hasBaseline) {
		return nil, fmt.Errorf("no experiment in the log has an arm %q with queries; check --baseline",
			options.Baseline)
	}
	if options.Outcomes != "" {
		report.Outcomes = new(len(slices.DeleteFunc(j.outcomes.all, func(o *outcome) bool { return !o.shown })))
	}
	report.Problems = j.problems
	return report, nil
}

func (j *joiner) emptyLog() error {
	err := errors.New("the log holds no query; give the file that MATCH2_EXPOSURE_LOG names, " +
		"once Weaviate has reranked something")
	if bad := j.problems.Of(badRecord); bad.Count > 0 {
		return fmt.Errorf("%w (%s)", err, bad.Names[0])
	}
	return err
}
