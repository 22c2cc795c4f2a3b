package cli

import (
	"cmp"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"match2/internal/render"
	"match2/internal/weaviate/doctor"
)

type doctorFlags struct {
	connection connectionFlags
	options    doctor.Options
	nodes      []string
	asJSON     bool
}

func newDoctorCommand() *cobra.Command {
	var f doctorFlags
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Inspect a running cluster, and say what to do",
		Long: `Inspect a running cluster, change nothing, and say what to do. It checks Weaviate's version, nodes and
modules, which collections would lose rerank beside a second reranker, which settings fit a collection,
how many questions have a usable answer, how much of each collection is encoded, whether the model suits
the language, whether stored vectors match the vectorizer's, and whether everything that scores has the same bundles.
It exits with 1 if a finding is a problem.`,
		Example: `  match2 doctor --url http://127.0.0.1:8080
  match2 doctor --collection Question --sample 0 --replica http://127.0.0.1:8090,http://127.0.0.1:8091`,
		Args: cobra.NoArgs,
		RunE: action(withEnv(f.run)),
	}
	f.connection.register(command)
	flags := command.Flags()
	collection := flags.Lookup("collection")
	collection.Usage = "the one collection to inspect (default: all that seem to hold questions)"
	collection.DefValue = ""
	flags.IntVar(&f.options.Sample, "sample", 1000, "questions to read in each collection; 0 for all")
	restrictFlag(command, "sample", "a whole number of 0 or more", func() bool { return f.options.Sample >= 0 })
	flags.StringSliceVar(&f.options.Replicas, "replica", nil,
		"`URLs` of further services to inspect, asked with $MATCH2_API_KEY (default $MATCH2_URL)")
	flags.StringSliceVar(&f.nodes, "node", nil, "`URLs` of the cluster's other Weaviate nodes to inspect")
	flags.BoolVar(&f.options.Leaving, "leaving", false,
		"check instead whether stock Weaviate may be started on this cluster's data")
	flags.BoolVar(&f.asJSON, "json", false, "print the findings as JSON Lines")
	return command
}

func (f *doctorFlags) run(c *invocation) error {
	options := f.options
	nodes, err := f.connection.nodes(f.nodes)
	if err != nil {
		return err
	}
	if options.ReplicaKey = c.env.APIKey; len(options.Replicas) == 0 {
		options.Replicas = c.env.URLs
	}
	if c.flags.Changed("collection") {
		options.Collection = f.connection.collection
	}
	findings, err := doctor.Examine(c.ctx, nodes, options)
	if err != nil {
		return err
	}
	return f.report(c.out, findings)
}

func (f *doctorFlags) report(out io.Writer, findings []doctor.Finding) error {
	problems := 0
	for _, finding := range findings {
		if finding.Level == doctor.Problem {
			problems++
		}
		if f.asJSON {
			if err := render.WriteJSON(out, finding); err != nil {
				return err
			}
			continue
		}
		subject := cmp.Or(finding.Collection, finding.Check)
		fmt.Fprintf(out, "%-8s %s\n", finding.Level, render.Line(subject+": "+finding.Text))
		if finding.Advice != "" {
			fmt.Fprintf(out, "%-8s -> %s\n", "", render.Line(finding.Advice))
		}
	}
	if problems > 0 {
		return fmt.Errorf("found %s", countOf(problems, "problem"))
	}
	return nil
}
