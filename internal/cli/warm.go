package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"match2/internal/config"
	"match2/internal/render"
	"match2/internal/weaviate/warm"
)

type warmFlags struct {
	connection connectionFlags
	options    warm.Options
	nodes      []string
}

func newWarmCommand() *cobra.Command {
	var f warmFlags
	command := &cobra.Command{
		Use:   "warm",
		Short: "Encode a collection ahead of queries, in each node or service",
		Long: `Encode a collection's questions and answers ahead of queries, for the models that its settings use.
The running nodes and services do the work, in the time that queries leave free, and keep it in their stores.

Nodes that score in their own process are each named, with --url and --node. A node that scores at
MATCH2_URL gives each replica its share. For stock Weaviate, or behind a load balancer, name the replicas
with --replica; each then gets everything.

Only what is missing is encoded, so run it again after a break, or after an import. Without --tenant it
visits every active tenant, and names the inactive ones.

` + exitCodeHelp,
		Example: `  match2 warm --url http://node1:8080 --node http://node2:8080,http://node3:8080
  match2 warm --replica http://scorer-1:8090,http://scorer-2:8090    # stock Weaviate`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return f.run(command) },
	}
	f.connection.register(command)
	flags := command.Flags()
	flags.Lookup("tenant").Usage = "tenants to warm, with commas between (default: all that are active)"
	flags.StringSliceVar(&f.nodes, "node", nil, "`URLs` of the cluster's other Weaviate nodes")
	flags.StringSliceVar(&f.options.Replicas, "replica", nil,
		"`URLs` of match2 serve to warm directly, asked with $MATCH2_API_KEY (default for stock Weaviate: $MATCH2_URL)")
	flags.StringVar(&f.options.Property, "property", "", "the property that your queries rerank on (default: as the settings say; on stock Weaviate, match2Text)")
	flags.StringVar(&f.options.Model, "model", "", "warm this model, in place of those that the settings use")
	command.MarkFlagsMutuallyExclusive("node", "replica")
	return command
}

func (f *warmFlags) run(command *cobra.Command) error {
	options, err := f.complete()
	if err != nil {
		return err
	}
	connection := f.connection
	connection.tenant = ""
	client, err := connection.client()
	if err != nil {
		return err
	}
	if options.Nodes, err = connection.nodes(f.nodes); err != nil {
		return err
	}
	status := &statusLine{out: command.ErrOrStderr()}
	options.OnNote, options.OnSkip = status.note, status.problem
	options.OnProgress = func(done, total int) {
		if status.activity == "" {
			status.start("Warming questions", total)
		}
		status.advanceTo(done)
	}
	scorers, err := warm.Run(command.Context(), client, options)
	status.stop()
	out := command.OutOrStdout()
	keepsTexts := func(s warm.Scorer) bool { return s.Texts > 0 }
	for _, s := range scorers {
		questions := countOf(s.Questions, "question")
		if s.Share {
			questions = "its share of " + questions
		}
		fmt.Fprintf(out, "%s: %s; encoded %d of %s, which take about %s.\n",
			render.Line(s.Name), questions, s.Encoded, countOf(s.Texts, "text"), humanize.IBytes(s.Bytes))
		if s.Questions > 0 && s.Texts == 0 && (!s.Share || !slices.ContainsFunc(scorers, keepsTexts)) {
			fmt.Fprintln(out, "  Its models keep nothing: they read each text together with the query.")
		}
	}
	switch {
	case err == nil && len(scorers) == 0:
		fmt.Fprintln(out, "There are no questions to warm.")
	case err != nil && (len(scorers) > 0 || command.Context().Err() != nil):
		err = fmt.Errorf("%w (running it again encodes only what is left)", err)
	}
	return cmp.Or(err, status.outcome())
}

// complete adds the tenants, and what the environment says.
func (f *warmFlags) complete() (warm.Options, error) {
	options := f.options
	for name := range strings.SplitSeq(f.connection.tenant, ",") {
		connection := f.connection
		if connection.tenant = name; name == "" {
			continue
		}
		if _, err := connection.client(); err != nil {
			return options, err
		}
		options.Tenants = append(options.Tenants, name)
	}
	env, err := config.Load()
	options.Collection, options.DefaultReplicas, options.ReplicaKey = f.connection.collection, env.URLs, env.APIKey
	return options, err
}
