package cli

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"match2/internal/config"
	"match2/internal/dataset/labels"
	"match2/internal/dataset/textfile"
	"match2/internal/weaviate/collection"
	"match2/internal/weaviate/dedupe"
)

type dedupeFlags struct {
	rankingFlags
	output, format string
	parallel       int
	onlyNew        bool
	// What a run must share with an earlier one to resume it, and to take its questions for checked.
	settings, record string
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
  match2 dedupe --collection Ticket --min-score 0.2 > duplicates.jsonl`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              action(f.run),
	}
	f.register(command, "the model's threshold")
	command.Flags().Lookup("bodies").Usage = "read each question's body after its title (default if any has one)"
	command.Flags().StringVarP(&f.output, "output", "o", "", "file to write (default standard output)")
	command.Flags().BoolVar(&f.onlyNew, "new", false,
		"search only for the questions that are new or reworded since the last run, "+
			"and keep the undecided pairs in --output")
	addCountFlag(command, &f.parallel, "parallel", 2, "searches to run at once")
	addChoiceFlag(command, &f.format, "format", "format of the pairs (default csv for a .csv file, else jsonl)",
		"jsonl", "csv", "review")
	return command
}

func (f *dedupeFlags) run(c *invocation) error {
	if err := f.checkOutput(); err != nil {
		return err
	}
	// Titles such as "Help" make unrelated questions look the same.
	f.searching.DetectBodies, f.searching.HideDuplicates = !c.flags.Changed("bodies"), true
	searcher, err := f.open(c)
	if err != nil {
		return err
	}
	model, err := searcher.Model(f.model)
	if err != nil {
		return err
	}
	if !c.flags.Changed("min-score") {
		f.minScore = model.Threshold
	}
	f.settings = fmt.Sprintf("collection %s, tenant %q, model %s (%s), --bodies=%t", f.connection.collection,
		f.connection.tenant, model.Name, model.ID, f.searching.Bodies || searcher.AddedBodies())
	// A run above the threshold misses pairs that others would find, so it keeps its own record of what it checked.
	f.record = fmt.Sprint(strings.TrimRight(f.connection.address(), "/"), f.settings, max(f.minScore, model.Threshold))
	options := dedupe.Options{MinScore: f.minScore, Candidates: f.candidates, Model: f.model, Parallel: f.parallel}
	// The journal is opened before the long work, so that a wrong --output costs nothing.
	if f.toFile() {
		if options.Listed, err = f.readListed(c.ctx, searcher); err == nil {
			options.Journal, err = f.openJournal(c)
		}
	}
	if err != nil {
		return err
	}
	if err = f.find(c, searcher, options); err == nil {
		return options.Journal.Close(false)
	}
	if options.Journal.Close(true) == nil && !options.Journal.Empty() {
		c.status.Note("run the same command to resume")
	}
	return err
}

func (f *dedupeFlags) find(c *invocation, searcher *collection.Searcher, options dedupe.Options) error {
	questions, err := searcher.All(c.ctx)
	if err != nil {
		return err
	}
	home, recordErr := config.Home()
	name := sha256.Sum256([]byte(f.record))
	record := filepath.Join(home, "dedupe", fmt.Sprintf("%s-%x", f.connection.collection, name[:8]))
	if f.onlyNew {
		if options.Checked = dedupe.ReadChecked(record); len(options.Checked) == 0 {
			c.status.Note(filepath.Dir(record) + " knows of no earlier run with these settings, so every question is new")
		}
	}
	options.OnProgress = func(done, total int, skipped error) {
		if done == 1 {
			c.status.Start("Searching", total)
		}
		if c.status.AdvanceTo(done); skipped != nil {
			c.status.Skip(skipped)
		}
	}
	result, err := dedupe.Find(c.ctx, searcher, questions, options)
	if c.status.Stop(); err == nil || len(result.Pairs) > 0 {
		err = errors.Join(err, f.report(c, result, options.Listed, err == nil))
	}
	if err == nil && recordErr == nil {
		recordErr = result.Checked.Write(record)
	}
	if recordErr != nil {
		c.status.Notef("--new will not know of this run: %v", recordErr)
	}
	return err
}

// readListed returns the pairs of the file that this run will replace. It refuses one whose decisions are not applied.
func (f *dedupeFlags) readListed(ctx context.Context, searcher *collection.Searcher) ([]dedupe.Listed, error) {
	list, err := os.ReadFile(f.output)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	decisions, err := labels.ReadDecisions(bytes.NewReader(list), "", func(error) {}, func(string) {})
	if errors.Is(err, labels.ErrUnclearDecisions) || errors.Is(err, textfile.ErrEncoding) {
		return nil, fmt.Errorf("%s may have decisions that would be lost; apply them and remove it, "+
			"or name another --output", f.output)
	}
	if len(decisions) > 0 {
		if decisions, err = searcher.Duplicates().Pending(ctx, decisions); err != nil {
			return nil, err
		}
	}
	if len(decisions) > 0 {
		return nil, fmt.Errorf("%s has %s that would be lost; run `match2 apply` on it, or name another --output",
			f.output, countOf(len(decisions), "decision"))
	}
	return dedupe.ReadListed(bytes.NewReader(list)), nil
}

func (f *dedupeFlags) toFile() bool { return f.output != "" && f.output != "-" }

func (f *dedupeFlags) checkOutput() error {
	switch info, err := os.Stat(f.output); {
	case !f.toFile():
	case err == nil && !info.Mode().IsRegular():
		return usagef("--output %s is not a file; name one, or leave the flag out", f.output)
	case strings.EqualFold(filepath.Ext(f.output), ".xlsx"):
		return usagef("--output cannot write xlsx; name a .csv file, which spreadsheets open")
	}
	return nil
}

func (f *dedupeFlags) openJournal(c *invocation) (*dedupe.Journal, error) {
	journal, err := dedupe.OpenJournal(f.output+".progress",
		fmt.Sprintf("%s, --candidates %d, --min-score %v, --new=%t", f.settings, f.candidates, f.minScore, f.onlyNew))
	if err != nil {
		return nil, fmt.Errorf("--output %s: %w", f.output, err)
	}
	if !journal.Empty() {
		c.status.Note("resuming from " + f.output + ".progress")
	}
	return journal, nil
}

func (f *dedupeFlags) report(c *invocation, result dedupe.Result, listed []dedupe.Listed, complete bool) error {
	write := dedupe.WriteJSONLines
	switch {
	case f.format == "csv" || f.format == "" && strings.EqualFold(filepath.Ext(f.output), ".csv"):
		write = dedupe.WriteCSV
		c.status.Note("for a list to mark and give to match2 apply, pass --format review")
	case f.format == "review":
		write, result.Pairs = dedupe.WriteReview, dedupe.ForReview(result.Pairs, listed)
	}
	writePairs := func(out io.Writer) error { return write(out, result.Pairs) }
	var err error
	destination := f.output
	switch {
	case !f.toFile():
		destination, err = "standard output", writePairs(c.out)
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
	c.status.Notef("went through %d of %s, and wrote %s in %s to %s", result.Searched,
		countOf(result.Questions, noun), countOf(len(result.Pairs), "pair"), countOf(groups, "group"), destination)
	return nil
}
