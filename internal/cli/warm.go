package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"match2/internal/render"
	"match2/internal/sweep"
	"match2/internal/weaviate"
	"match2/reranker"
	"match2/reranker/remote"
	"match2/schema"
)

const warmPollInterval = 200 * time.Millisecond

type warmFlags struct {
	connection      connectionFlags
	nodes, replicas []string
}

// sweeping is a Weaviate node, or a service that follows a collection.
type sweeping struct {
	address string
	ask     func(context.Context, reranker.SweepRequest) (reranker.SweepReport, error)
}

func newWarmCommand() *cobra.Command {
	var f warmFlags
	command := &cobra.Command{
		Use:   "warm",
		Short: "Wait until a collection is encoded",
		Long: `Start a sweep now, show its progress, and return when the collection is encoded. Nodes and services sweep
by themselves, so this is needed only to know when queries will be fast. Interrupting it does not stop them.

It waits for the node at --url and those in --node, with their replicas. For stock Weaviate, it waits
for the services in --replica.`,
		Example: `  match2 warm --url http://node1:8080 --node http://node2:8080,http://node3:8080
  match2 warm --replica http://scorer-1:8090,http://scorer-2:8090    # stock Weaviate`,
		Args: cobra.NoArgs,
		RunE: action(withEnv(f.run)),
	}
	f.connection.register(command)
	flags := command.Flags()
	flags.Lookup("tenant").Usage = "tenants to wait for, with commas between (default: all that are active)"
	flags.StringSliceVar(&f.nodes, "node", nil, "`URLs` of the cluster's other Weaviate nodes")
	flags.StringSliceVar(&f.replicas, "replica", nil,
		"for stock Weaviate, `URLs` of match2 serve, asked with $MATCH2_API_KEY (default $MATCH2_URL)")
	command.MarkFlagsMutuallyExclusive("node", "replica")
	return command
}

func (f *warmFlags) run(c *invocation) error {
	request := reranker.SweepRequest{Tenants: slices.Compact(slices.Sorted(strings.FieldsFuncSeq(
		f.connection.tenant, func(r rune) bool { return r == ',' || r == ' ' })))}
	var err error
	if request.Collection, err = weaviate.CollectionName(f.connection.collection); err != nil {
		return usageError(err)
	}
	processes, err := f.processes(c)
	if err != nil {
		return err
	}
	var failures []error
	succeeded := false
	for _, process := range processes {
		report, err := process.wait(c, request)
		if c.status.Stop(); err != nil {
			failures = append(failures, err)
			continue
		}
		for _, s := range report.Scorers {
			name := cmp.Or(s.Replica, report.Node, process.address)
			if s.Error != "" {
				failures = append(failures, fmt.Errorf("%s: %s", name, s.Error))
				continue
			}
			c.printf("%s: %d of %s encoded.\n", render.Line(name), s.Encoded, countOf(s.Candidates, "candidate"))
			if s.Full {
				c.status.Skip(fmt.Errorf("the rest does not fit in the store of %s; %s", name, sweep.FullAdvice))
			}
			succeeded = true
		}
		if report.Inactive > 0 {
			c.status.Notef("Not read, because not active: %s.", countOf(report.Inactive, "tenant"))
		}
	}
	if !succeeded || c.ctx.Err() != nil {
		return errors.Join(failures...)
	}
	for _, err := range failures {
		c.status.Skip(err)
	}
	return nil
}

func (f *warmFlags) processes(c *invocation) (processes []sweeping, _ error) {
	if len(f.replicas) == 0 {
		connection := f.connection
		connection.tenant = ""
		nodes, err := connection.nodes(f.nodes)
		if err != nil {
			return nil, err
		}
		for _, node := range nodes {
			processes = append(processes, sweeping{node.URL(), node.Sweep})
		}
		server, err := nodes[0].Server(c.ctx)
		if err != nil || slices.Contains(server.Rerankers(), schema.ModuleName) {
			return processes, err
		}
		if processes, f.replicas = nil, c.env.URLs; len(f.replicas) == 0 {
			return nil, errors.New("this is stock Weaviate; name each match2 serve that follows it with --replica")
		}
	}
	replicas, err := remote.New(f.replicas, c.env.APIKey)
	if err != nil {
		return nil, usagef("--replica: %w", err)
	}
	context.AfterFunc(c.ctx, func() { replicas.Close() })
	for _, replica := range replicas.Caches() {
		processes = append(processes, sweeping{replica.Address(), replica.Sweep})
	}
	return processes, nil
}

// wait returns the first report, of a sweep that began after the call, in which no scorer has work left.
func (s sweeping) wait(c *invocation, request reranker.SweepRequest) (reranker.SweepReport, error) {
	request.Now = true
	first, err := s.ask(c.ctx, request)
	request.Now = false
	c.status.Start("Reading questions", -1)
	for report := first; err == nil; report, err = s.ask(c.ctx, request) {
		var encoded, total int
		busy := false
		for _, scorer := range report.Scorers {
			encoded, total = encoded+scorer.Encoded, total+scorer.Candidates
			busy = busy || scorer.Encoded < scorer.Candidates && !scorer.Full && scorer.Error == ""
		}
		switch {
		case report.Compared <= first.Started:
		case report.Error != "":
			return report, fmt.Errorf("%s cannot sweep: %s", s.address, report.Error)
		case len(report.Scorers) == 0:
			return report, fmt.Errorf("%s does not follow %s; check --collection, "+
				"and give it a --question-property with match2 enable or match2 serve", s.address, request.Collection)
		case report.Active+report.Inactive < len(request.Tenants):
			return report, fmt.Errorf("%s lacks a tenant that --tenant names", request.Collection)
		case !busy:
			return report, nil
		default:
			c.status.Start("Encoding candidates", total)
		}
		c.status.AdvanceTo(encoded)
		time.Sleep(warmPollInterval)
	}
	return first, err
}
