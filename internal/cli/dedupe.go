package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"match2/internal/weaviate/dedupe"
	"match2/reranker"
)

type dedupeFlags struct {
	rankingFlags
	output, format string
	parallel       int
	onlyNew        bool
}

func newDedupeCommand() *cobra.Command {
	var f dedupeFlags
	command := &cobra.Command{
		Use:   "dedupe",
		Short: "List the likely duplicates in a whole collection",
		Long: `List the likely duplicates in a whole collection.

Each question is searched for among the others. Each pair is written once, in the group
of its proposed original. Nothing in Weaviate is changed.

--format review writes a CSV for a person to decide on. Write yes or no in its column
"decision", and give the file to match2 apply; those pairs are not proposed again.

A run that fails or is interrupted writes the pairs found so far. With --output FILE they
go to FILE.partial, and the same command resumes from FILE.progress.

` + exitCodeHelp,
		Example: `  match2 dedupe --format review --output duplicates.csv
  match2 dedupe --new --format review --output today.csv
  match2 dedupe --collection Ticket --bodies --min-score 0.2 > duplicates.jsonl`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(command *cobra.Command, _ []string) error { return f.run(command) },
	}
	f.register(command, "the model's threshold")
	command.Flags().StringVarP(&f.output, "output", "o", "", "file to write (default standard output)")
	command.Flags().BoolVar(&f.onlyNew, "new", false,
		"search only for the questions that are new or reworded since the last run, "+
			"and keep the undecided pairs in --output")
	command.Flags().IntVar(&f.parallel, "parallel", 2, "searches to run at once")
	addChoiceFlag(command, &f.format, "format", "format of the pairs (default csv for a .csv file, else jsonl)",
		"jsonl", "csv", "review")
	return command
}

func (f *dedupeFlags) run(command *cobra.Command) error {
	if err := cmp.Or(atLeastOne("--parallel", f.parallel), f.checkOutput()); err != nil {
		return err
	}
	ctx, status := command.Context(), &statusLine{out: command.ErrOrStderr()}
	searcher, err := f.open(ctx, status)
	if err != nil {
		return err
	}
	model, err := searcher.Model(f.model)
	if err != nil {
		return err
	}
	ignoresBodies, err := searcher.IgnoresBodies(ctx)
	if err != nil {
		return err
	}
	if ignoresBodies {
		status.note("only titles are compared; pass --bodies to compare the questions' bodies too")
	}
	if !command.Flags().Changed("min-score") {
		f.minScore = model.Threshold
	}
	searcher.HideDuplicates()
	replaced, err := f.readOutput()
	if err != nil {
		return err
	}
	if err := f.checkNoMarksAreLost(ctx, searcher, replaced); err != nil {
		return err
	}
	checked, err := f.readChecked(status)
	if err != nil {
		return err
	}
	// The journal is opened before the long work, so that a wrong --output costs nothing.
	journal, err := f.openJournal(model, status)
	if err != nil {
		return err
	}
	options := dedupe.Options{
		MinScore: f.minScore, Candidates: f.candidates, Model: f.model, Parallel: f.parallel,
		Journal: journal, Checked: checked, OnSkip: status.problem, OnProgress: status.advanceTo,
		OnStart: func(total int) { status.start("Searching", total) },
	}
	if f.onlyNew {
		options.Listed = dedupe.ReadListed(bytes.NewReader(replaced))
	}
	result, findErr := dedupe.Find(ctx, searcher, options)
	status.stop()
	err = findErr
	if findErr == nil || len(result.Pairs) > 0 {
		err = errors.Join(findErr, f.report(result, findErr == nil, command.OutOrStdout(), status))
	}
	if err == nil {
		f.writeChecked(result.Checked, status)
		return cmp.Or(journal.Close(false), status.outcome())
	}
	if journal.Close(true) == nil && !journal.Empty() {
		status.note("run the same command to resume")
	}
	return err
}

func (f *dedupeFlags) toFile() bool { return f.output != "" && f.output != "-" }

func (f *dedupeFlags) checkOutput() error {
	switch info, err := os.Stat(f.output); {
	case !f.toFile():
	case err == nil && !info.Mode().IsRegular():
		return withExitCode(exitUsage, fmt.Errorf("--output %s is not a file; name one, or leave the flag out",
			f.output))
	case strings.EqualFold(filepath.Ext(f.output), ".xlsx"):
		return withExitCode(exitUsage, errors.New("--output cannot write xlsx; "+
			"name a .csv file, which spreadsheets open"))
	}
	return nil
}

// openJournal returns nil for standard output, which has no place for one.
func (f *dedupeFlags) openJournal(model reranker.Model, status *statusLine) (*dedupe.Journal, error) {
	if !f.toFile() {
		return nil, nil
	}
	settings := fmt.Sprintf("collection %s, tenant %q, model %s (%s), --candidates %d, --min-score %v",
		f.connection.collection, f.connection.tenant, model.Name, model.ID, f.candidates, f.minScore)
	if f.bodies {
		settings += ", --bodies"
	}
	if f.onlyNew {
		settings += ", --new"
	}
	path := f.output + ".progress"
	journal, err := dedupe.OpenJournal(path, settings)
	if err != nil {
		return nil, fmt.Errorf("--output %s: %w", f.output, err)
	}
	if !journal.Empty() {
		status.note("resuming from " + path)
	}
	return journal, nil
}

func (f *dedupeFlags) report(result dedupe.Result, complete bool, stdout io.Writer, status *statusLine) error {
	write := dedupe.WriteJSONLines
	switch {
	case f.format == "csv" || f.format == "" && strings.EqualFold(filepath.Ext(f.output), ".csv"):
		write = dedupe.WriteCSV
		status.note("for a list to mark and give to match2 apply, pass --format review")
	case f.format == "review":
		write = dedupe.WriteReview
		result.Pairs = slices.DeleteFunc(result.Pairs, func(pair dedupe.Pair) bool { return pair.Secondary })
	}
	writePairs := func(out io.Writer) error { return write(out, result.Pairs) }
	var err error
	destination := f.output
	switch {
	case !f.toFile():
		destination, err = "standard output", writePairs(stdout)
	case complete:
		err = replaceFile(destination, writePairs)
	default:
		destination += partialSuffix
		err = writeFile(destination, writePairs)
	}
	if err != nil {
		return err
	}
	noun, groups := "question", 0
	if f.onlyNew {
		noun = "new question"
	}
	if len(result.Pairs) > 0 {
		groups = result.Pairs[len(result.Pairs)-1].Group
	}
	status.note(fmt.Sprintf("went through %d of %s, and wrote %s in %s to %s", result.Searched,
		countOf(result.Questions, noun), countOf(len(result.Pairs), "pair"), countOf(groups, "group"), destination))
	return nil
}
