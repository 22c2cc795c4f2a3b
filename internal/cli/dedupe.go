package cli

import (
	"bytes"
	"cmp"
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

const journalSuffix = ".progress"

type dedupeFlags struct {
	rankingFlags
	output, format string
	parallel       int
	onlyNew        bool
	earlier        []byte // What --output held when the run began.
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
go to FILE.partial, and the same command resumes from FILE.progress.`,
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
		dedupe.JSONLines, dedupe.CSV, dedupe.Review)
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
	options := dedupe.Options{
		MinScore: f.minScore, Candidates: f.candidates, Model: f.model, Parallel: f.parallel, Status: c.status,
	}
	// What a run must share with an earlier one to resume it, and to take its questions for checked.
	settings := fmt.Sprintf("collection %s, tenant %q, model %s (%s), --bodies=%t", f.connection.collection,
		f.connection.tenant, model.Name, model.ID, f.searching.Bodies || searcher.AddedBodies())
	if f.output != "" {
		if options.Listed, err = f.readListed(c, searcher); err != nil {
			return err
		}
		options.Journal, err = dedupe.ReadJournal(f.output+journalSuffix,
			fmt.Sprintf("%s, --candidates %d, --min-score %v, --new=%t", settings, f.candidates, f.minScore, f.onlyNew))
		if err != nil {
			return err
		}
	}
	// A run above the threshold misses pairs that others would find, so it keeps its own record of what it checked.
	record, recordErr := f.recordPath(fmt.Sprint(settings, max(f.minScore, model.Threshold)))
	if f.onlyNew {
		if options.Checked = dedupe.ReadChecked(record); len(options.Checked) == 0 {
			c.status.Note(filepath.Dir(record) + " has no earlier run with these settings, so every question is new")
		}
	}
	checked, err := f.find(c, searcher, options)
	if err != nil {
		if _, statErr := os.Stat(f.output + journalSuffix); f.output != "" && statErr == nil {
			c.status.Note("run the same command to resume")
		}
		return err
	}
	if recordErr == nil {
		recordErr = checked.Write(record)
	}
	if recordErr != nil {
		c.status.Notef("--new will not know of this run: %v", recordErr)
	}
	return nil
}

// checkOutput comes before the long work, so that a wrong --output costs nothing.
func (f *dedupeFlags) checkOutput() error {
	if f.output == "-" {
		f.output = ""
	}
	switch strings.ToLower(filepath.Ext(f.output)) {
	case ".xlsx":
		return usagef("--output cannot write xlsx; name a .csv file, which spreadsheets open")
	case ".csv":
		f.format = cmp.Or(f.format, dedupe.CSV)
	}
	return checkReportFile("--output", f.output, nil)
}

func (f *dedupeFlags) recordPath(settings string) (string, error) {
	home, err := config.Home()
	name := sha256.Sum256([]byte(strings.TrimRight(f.connection.address(), "/") + settings))
	return filepath.Join(home, "dedupe", fmt.Sprintf("%s-%x", f.connection.collection, name[:8])), err
}

// readListed returns the pairs of the file that this run will replace. It refuses one whose decisions are not applied.
func (f *dedupeFlags) readListed(c *invocation, searcher *collection.Searcher) (_ []dedupe.Listed, err error) {
	if f.earlier, err = os.ReadFile(f.output); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	decisions, err := labels.ReadDecisions(bytes.NewReader(f.earlier), "", func(error) {}, func(string) {})
	if errors.Is(err, labels.ErrUnclearDecisions) || errors.Is(err, textfile.ErrEncoding) {
		return nil, fmt.Errorf("%s may have decisions that would be lost; apply them and remove it, "+
			"or name another --output", f.output)
	}
	if len(decisions) > 0 {
		if decisions, err = searcher.Duplicates().Pending(c.ctx, decisions); err != nil {
			return nil, err
		}
	}
	if len(decisions) > 0 {
		return nil, fmt.Errorf("%s has %s that would be lost; run `match2 apply` on it, or name another --output",
			f.output, countOf(len(decisions), "decision"))
	}
	return dedupe.ReadListed(bytes.NewReader(f.earlier)), nil
}

// find searches, and writes the pairs. After an error, it writes those that it has found.
func (f *dedupeFlags) find(c *invocation, s *collection.Searcher, options dedupe.Options) (dedupe.Checked, error) {
	questions, err := s.All(c.ctx)
	if err != nil {
		return nil, err
	}
	result, err := dedupe.Find(c.ctx, s, questions, options)
	if err != nil && len(result.Pairs) == 0 {
		return nil, err
	}
	if now, readErr := os.ReadFile(f.output); err == nil && readErr == nil && !bytes.Equal(now, f.earlier) {
		err = fmt.Errorf("%s was changed during the run, and may have decisions that would be lost", f.output)
	}
	switch f.format {
	case dedupe.CSV:
		c.status.Note("for a list to mark and give to match2 apply, pass --format review")
	case dedupe.Review:
		result.Pairs = dedupe.ForReview(result.Pairs, options.Listed)
	}
	return result.Checked, errors.Join(err, f.report(c, result, err == nil))
}

func (f *dedupeFlags) report(c *invocation, result dedupe.Result, complete bool) (err error) {
	write := func(out io.Writer) error { return dedupe.Write(out, f.format, result.Pairs) }
	destination := f.output
	switch {
	case f.output == "":
		destination, err = "standard output", write(c.out)
	case !complete:
		destination += partialSuffix
		err = writeFile(destination, write)
	default:
		if err = replaceFile(destination, write); err == nil {
			err = os.RemoveAll(f.output + journalSuffix)
		}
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
