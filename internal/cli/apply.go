package cli

import (
	"bytes"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"match2/internal/dataset/archive"
	"match2/internal/dataset/labels"
	"match2/internal/render"
	"match2/internal/weaviate/collection"
	"match2/internal/weaviate/duplicates"
)

type applyFlags struct {
	connection   connectionFlags
	encoding     string
	dryRun, undo bool
}

func newApplyCommand() *cobra.Command {
	var f applyFlags
	command := &cobra.Command{
		Use:   "apply FILE",
		Short: "Store the decisions on the pairs that dedupe proposed",
		Long: `Store the decisions on the pairs that dedupe proposed.

FILE is from dedupe --format review, with yes or no under "decision", as CSV or xlsx.
A confirmed duplicate points to its original, gets isDuplicate for queries to filter on,
and becomes one of the original's wordings. No decided pair is proposed again.

Nothing is deleted, running it twice changes nothing, and imports keep the decisions.`,
		Example: `  match2 apply duplicates.csv --dry-run
  match2 apply duplicates.csv
  match2 apply duplicates.csv --undo`,
		Args: cobra.ExactArgs(1),
		RunE: action(f.run),
	}
	f.connection.register(command)
	flags := command.Flags()
	flags.BoolVar(&f.dryRun, "dry-run", false, "print what would change, and change nothing")
	flags.BoolVar(&f.undo, "undo", false, "take the file's decisions back")
	addEncodingFlag(command, &f.encoding)
	return command
}

func (f *applyFlags) run(c *invocation) error {
	path := c.args[0]
	skip := func(err error) { c.status.Skip(fmt.Errorf("%s: %w", path, err)) }
	source := c.in
	if path != archive.Stdin {
		content, err := os.ReadFile(path)
		if source = bytes.NewReader(content); err != nil {
			return err
		}
	}
	decisions, err := labels.ReadDecisions(source, f.encoding, skip, c.status.Note)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	f.connection.onRetry = c.status.SharedNote()
	searcher, err := f.connection.open(c.ctx, collection.Options{})
	if err != nil {
		return err
	}
	stored := searcher.Duplicates()
	stored.DryRun, stored.Status = f.dryRun, c.status
	do := stored.Apply
	if f.undo {
		do = stored.Undo
	}
	outcome, err := do(c.ctx, decisions)
	for _, skipped := range outcome.Skipped {
		skip(skipped)
	}
	switch {
	case err != nil:
		return err
	case len(outcome.Skipped) == len(decisions):
		return fmt.Errorf("no decision in %s could be used; see above", path)
	}
	f.print(c.out, outcome)
	return nil
}

func (f *applyFlags) print(out io.Writer, outcome duplicates.Outcome) {
	confirmed := 0
	for _, decision := range outcome.Done {
		relation := "is no duplicate of"
		if decision.Confirmed {
			relation, confirmed = "is a duplicate of", confirmed+1
		}
		fmt.Fprintln(out, render.Line(decision.Duplicate.ID+" "+relation+" "+decision.Original.ID))
	}
	verb, rest := pastOrWould(f.dryRun, "Stored", "store"), "already stored"
	if f.undo {
		verb, rest = pastOrWould(f.dryRun, "Took back", "take back"), "not stored"
	}
	fmt.Fprintf(out, "%s %s in %s: %d yes and %d no. Others that were %s: %d.\n",
		verb, countOf(len(outcome.Done), "decision"), f.connection.collection, confirmed, len(outcome.Done)-confirmed,
		rest, outcome.Unchanged)
}
