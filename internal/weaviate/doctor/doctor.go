// Package doctor inspects a running cluster, changes nothing, and says what to do.
package doctor

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/weaviate/weaviate/entities/models"

	"match2/internal/weaviate"
	"match2/reranker/remote"
)

// Level says how much a finding matters.
type Level string

// The levels.
const (
	OK      Level = "ok"
	Note    Level = "note"    // worth knowing before the next step
	Warning Level = "warning" // works, but worse than it could
	Problem Level = "problem" // queries fail, or scores cannot be trusted
)

// Finding is the outcome of one check.
type Finding struct {
	Level      Level  `json:"level"`
	Check      string `json:"check"`
	Collection string `json:"collection,omitempty"`
	Text       string `json:"text"`
	Advice     string `json:"advice,omitempty"`
}

// Options say what to inspect.
type Options struct {
	Collection string // empty for all
	Sample     int    // questions to read in each collection; 0 for all
	Leaving    bool   // check only the way back to stock Weaviate

	Replicas   []string // addresses of match2 serve
	ReplicaKey string
}

type examination struct {
	Options
	nodes       []*weaviate.Client
	client      *weaviate.Client // the first of those
	server      weaviate.Server
	collections weaviate.Collections
	names       []string       // of the collections, sorted
	replicas    *remote.Scorer // nil if none are named
	class       *models.Class  // the one being inspected; empty for the checks of the cluster
	findings    []Finding
}

// Examine runs every check. One that cannot be run becomes a finding; an error means that none could.
func Examine(ctx context.Context, nodes []*weaviate.Client, options Options) (_ []Finding, err error) {
	client := nodes[0]
	e := examination{Options: options, nodes: nodes, client: client, class: &models.Class{}}
	if e.server, err = client.Server(ctx); err != nil {
		return nil, err
	}
	if e.collections, err = client.Collections(ctx); err != nil {
		return nil, err
	}
	e.names = slices.Sorted(maps.Keys(e.collections))
	chosen := e.names
	if options.Collection != "" {
		class, err := client.Collection(ctx, options.Collection)
		if err != nil {
			return nil, err
		}
		chosen, e.collections[class.Class] = []string{class.Class}, class
	}
	hidden := client.CheckSeesAll(ctx)
	if options.Leaving {
		if hidden != nil && options.Collection == "" {
			e.add(Problem, "read", "some collections may be hidden: "+hidden.Error())
		}
		e.checkLeaving(ctx, chosen)
		return e.findings, ctx.Err()
	}
	if len(options.Replicas) > 0 {
		if e.replicas, err = remote.New(options.Replicas, options.ReplicaKey); err != nil {
			return nil, fmt.Errorf("--replica: %w", err)
		}
		defer e.replicas.Close()
	}
	e.checkVersion()
	e.checkNodes(ctx)
	e.checkModules()
	e.checkUnnamedRerankers()
	e.checkReplicas(ctx)
	if hidden != nil {
		e.add(Warning, "read",
			"some collections may be hidden, and no settings or texts were inspected: "+hidden.Error())
	}
	for _, name := range chosen {
		e.class = e.collections[name]
		if e.checkNames(); hidden == nil {
			e.checkCollection(ctx)
		}
	}
	return e.findings, ctx.Err()
}

// add leaves out a finding that several checks come upon. The parts of the advice are joined by spaces.
func (e *examination) add(level Level, check, text string, advice ...string) {
	finding := Finding{level, check, e.class.Class, text, strings.Join(advice, " ")}
	if !slices.Contains(e.findings, finding) {
		e.findings = append(e.findings, finding)
	}
}

// command starts a command on the collection.
func (e *examination) command(name string) string {
	return "match2 " + name + " --collection " + e.class.Class
}

// listOf joins names, up to a number that can be read.
func listOf(names []string) string {
	const most = 50
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
