package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"match2/internal/weaviate/combine"
)

type combineFlags struct {
	connection connectionFlags
	settings   settingsFlags
	options    combine.Options
	clear      bool
}

func newCombineCommand() *cobra.Command {
	var f combineFlags
	command := &cobra.Command{
		Use:   "combine",
		Short: "Keep each question with its answer in one property, for stock Weaviate",
		Long: `Fill and refresh a property that holds each question with its answer. Stock Weaviate's rerankers
send one string for each candidate, so this is the property to name in rerank(property: ...).

It SHOWS THE ANSWERS TO ANYONE WHO MAY READ THE QUESTIONS. --clear takes them out again.

Only missing and stale values are written, so run it again after a break, and whenever texts change.
Vectors, keyword search and other properties stay as they are. Without --tenant it visits every
active tenant, and names the inactive ones. It follows the collection's reranker-match2 settings if
there are any; else give them as flags once, and they are remembered.

` + exitCodeHelp,
		Example: `  match2 combine --question-property title --answer bestAnswer.body
  match2 combine    # later, to refresh`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return f.run(command) },
	}
	f.connection.register(command)
	f.settings.register(command)
	flags := command.Flags()
	flags.StringVar(&f.options.Property, "property", combine.DefaultProperty, "the combined property")
	flags.BoolVar(&f.options.DryRun, "dry-run", false, "count what would change, and change nothing")
	flags.BoolVar(&f.clear, "clear", false, "remove the property's values")
	for _, name := range []string{"question-property", "answer", "set"} {
		command.MarkFlagsMutuallyExclusive("clear", name)
	}
	return command
}

func (f *combineFlags) run(command *cobra.Command) error {
	status := &statusLine{out: command.ErrOrStderr()}
	f.connection.onRetry = status.sharedNote()
	client, err := f.connection.client()
	if err != nil {
		return err
	}
	options := f.options
	if options.Settings, err = f.settings.settings(); err != nil {
		return err
	}
	status.start("Reading questions", -1)
	options.Collection, options.OnSkip = f.connection.collection, status.problem
	options.OnProgress = func(totals combine.Totals) { status.advanceTo(totals.Read) }
	work, verb := combine.Fill, pastOrWould(options.DryRun, "Wrote", "write")
	if f.clear {
		work, verb = combine.Clear, pastOrWould(options.DryRun, "Cleared", "clear")
	}
	totals, err := work(command.Context(), client, options)
	status.stop()
	if err != nil && totals.Read == 0 {
		return err
	}
	summary := fmt.Sprintf("%s %s in %d of %s", verb, options.Property, totals.Changed, countOf(totals.Read, "question"))
	if !f.clear {
		summary += fmt.Sprintf("; %d with an answer", totals.Answered)
	}
	fmt.Fprintln(command.OutOrStdout(), summary+".")
	if err != nil {
		err = fmt.Errorf("%w (running it again writes only what is left)", err)
	}
	return cmp.Or(err, status.outcome())
}
