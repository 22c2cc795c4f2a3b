package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"match2/internal/dataset/labels"
	"match2/internal/eval/compare"
	"match2/internal/weaviate/collection"
	"match2/onnx"
)

type compareFlags struct {
	connection                  connectionFlags
	reading                     labels.Options
	files                       reportFiles
	arms                        []string
	archive, trec, idProperty   string
	candidates                  int
	precision, withoutDuplicate float64
	multilingual                string // the searched collection's model, if it is that
}

func newCompareCommand() *cobra.Command {
	var f compareFlags
	command := &cobra.Command{
		Use:   "compare SOURCE",
		Short: "Measure rerankers against each other on your own questions",
		Long: `Measure rerankers against each other on your own questions.

SOURCE holds the queries and their labels: a Stack Exchange dump, a BEIR folder, or a file
of CSV, TSV, JSON Lines, JSON, YAML or xlsx. Weaviate's hybrid search finds each query's
candidates, and every arm orders the same ones. A file of pairs, or of queries with a
column of candidates, needs no Weaviate. Without labels, the report shows the queries on
which the arms disagree most. With labels, it ends with the minScore from which a bot may
reply at the wanted --precision, or says that none is safe.

An arm is [NAME=]SOURCE[,OPTION=VALUE]... The first is compared with each of the others.
  match2, cross-encoder     an installed model; answers=none hides the answers from it
  cross-encoder-question    the cross-encoder on the question alone
  cosine, cosine-answer     untrained cosines: of the questions, or also with the answer
  search                    no rerank
  ./FOLDER                  a bundle
  https://HOST              a service that speaks /v2/rerank, and is sent the texts; options:
                            model=NAME, key=VARIABLE, answers=joined|field|none, scores=probabilities`,
		Example: `  match2 compare superuser.com.7z --queries 500 --html report.html
  match2 compare pairs.csv --arm match2 --arm ours=./bundles/ours
  match2 compare topics.tsv --qrels qrels.txt --trec runs`,
		Args: cobra.ExactArgs(1),
		RunE: action(withEnv(f.run)),
	}
	f.connection.register(command)
	f.files.register(command)
	flags := command.Flags()
	flags.StringVar(&f.trec, "trec", "", "write a TREC run file for each arm, and the qrels, into this `FOLDER`")
	flags.StringArrayVar(&f.arms, "arm", nil, "an `ARM` to compare; "+
		"repeat it (default a multilingual collection's model, match2, both cross-encoders, cosine and search)")
	addCountFlag(command, &f.candidates, "candidates", collection.DefaultCandidates,
		"hits of the hybrid search to rerank")
	addCountFlag(command, &f.reading.MaxQueries, "queries", 0,
		"use a random sample of this many queries, the same each time (default all)")
	flags.Float64Var(&f.precision, "precision", 0.9, "share of a bot's replies that must be right, above 0 and up to 1")
	flags.Float64Var(&f.withoutDuplicate, "without-duplicate", 0.5,
		"share of a bot's queries that have no duplicate, from 0 to below 1; the labels' share if that is higher")
	restrictFlag(command, "precision", "a number above 0 and up to 1, such as 0.9",
		func() bool { return f.precision > 0 && f.precision <= 1 })
	restrictFlag(command, "without-duplicate", "a share from 0 to below 1, such as 0.7",
		func() bool { return f.withoutDuplicate >= 0 && f.withoutDuplicate < 1 })
	flags.StringVar(&f.reading.Qrels, "qrels", "", "`FILE` of labels, in TREC's or BEIR's form")
	flags.StringVar(&f.archive, "archive", "",
		"`FILE` with the texts of fixed candidates, in any form that import reads")
	flags.BoolVar(&f.reading.AssumeNoDuplicate, "assume-no-duplicate", false,
		"take a query without a label for one that has no duplicate")
	flags.StringVar(&f.reading.IDPrefix, "id-prefix", "", "text put before each id, as it was on import")
	addIDPropertyFlag(command, &f.idProperty)
	flags.StringVar(&f.reading.Columns.ID, "id-column", "", "column of the queries' ids")
	flags.StringVar(&f.reading.Columns.Question, "question-column", "", "column of the queries")
	flags.BoolVar(&f.reading.Bodies, "bodies", false, "read each query's and archived question's body after its title")
	flags.StringVar(&f.reading.Columns.Body, "body-column", "", "column of the queries' bodies; it implies --bodies")
	flags.StringVar(&f.reading.Columns.Duplicates, "duplicates-column", "", "column of the ids of their duplicates")
	flags.StringVar(&f.reading.Columns.Candidate, "candidate-column", "",
		"column of archived questions, in a file of pairs")
	flags.StringVar(&f.reading.Columns.Label, "label-column", "", "column of labels, in a file of pairs")
	addEncodingFlag(command, &f.reading.Encoding)
	suggestValues(command, "arm", compare.DefaultArms...)
	return command
}

func (f *compareFlags) run(c *invocation) error {
	source := c.args[0]
	specs, err := compare.ParseSpecs(f.arms)
	if err != nil {
		return usageError(err)
	}
	if err := f.checkOutputs(source); err != nil {
		return err
	}
	f.reading.OnNote, f.reading.Bodies = c.status.Note, f.reading.Bodies || f.reading.Columns.Body != ""
	experiment := compare.Experiment{
		Source: sourceTitle(source), OnProgress: c.status.AdvanceTo,
		Precision: f.precision, WithoutDuplicate: f.withoutDuplicate,
		ShareIsGiven: c.flags.Changed("without-duplicate"),
	}
	if experiment.Set, err = labels.Read(c.ctx, source, f.reading); err != nil {
		return err
	}
	if err := f.findCandidates(c, &experiment); err != nil {
		return err
	}
	if specs, err = compare.SpecsFor(experiment.Set, specs, f.multilingual); err != nil {
		return usageError(err)
	}

	var engine *onnx.Engine
	if slices.ContainsFunc(specs, compare.Spec.NeedsEngine) {
		if engine, err = c.openEngine(); err != nil {
			return err
		}
		defer engine.Close()
	}
	experiment.Arms = make([]compare.Arm, len(specs))
	for i, spec := range specs {
		if spec.NeedsEngine() {
			spec.Source, err = c.localModel(engine, spec.Name, spec.Source)
		}
		if err == nil {
			experiment.Arms[i], err = spec.Open(c.ctx, engine)
		}
		if err != nil {
			return fmt.Errorf("arm %s: %w", spec.Name, err)
		}
	}

	c.status.Start("Comparing", len(experiment.Set.Queries))
	report, err := experiment.Run(c.ctx)
	c.status.Stop()
	if err != nil {
		return err
	}
	err = errors.Join(f.files.write(c, report, report.View()), f.writeRuns(c, report))
	return cmp.Or(err, leftOutError(report.Problems))
}

func (f *compareFlags) checkOutputs(source string) error {
	inputs := []string{source, f.reading.Qrels, f.archive}
	if err := f.files.check(inputs...); err != nil || f.trec == "" {
		return err
	}
	if err := os.MkdirAll(f.trec, 0o777); err != nil {
		return fmt.Errorf("cannot write --trec: %w", err)
	}
	return checkReportFile("--trec", filepath.Join(f.trec, compare.QrelsFile), inputs)
}

// sourceTitle keeps the user's folders out of a page that will be passed around.
func sourceTitle(source string) string {
	if absolute, err := filepath.Abs(source); err == nil {
		source = absolute
	}
	return filepath.Base(source)
}

// findCandidates gives fixed candidates their texts, or else has Weaviate search.
func (f *compareFlags) findCandidates(c *invocation, experiment *compare.Experiment) error {
	set := &experiment.Set
	switch {
	case f.archive != "" && (set.Pairs || !set.HasCandidates()):
		return usagef(`--archive is for queries with a column "candidates" of ids; ` +
			"to search an archive, import it and leave the flag out")
	case f.archive != "":
		return set.FillCandidates(c.ctx, f.archive, f.reading)
	case set.Pairs:
		return nil
	case set.HasCandidates():
		return usagef("the queries fix their candidates by id; " +
			"give the file that has their texts with --archive")
	}
	searcher, err := f.connection.open(c.ctx, collection.Options{Bodies: f.reading.Bodies, IDProperty: f.idProperty})
	if err != nil {
		return err
	}
	f.multilingual = searcher.MultilingualModel()
	if searcher.ReadsBodies() && !f.reading.Bodies && !set.IDsAlone {
		c.status.Note("the archived questions are read with their bodies; " +
			"pass --bodies to read those of the queries too")
	}
	if searcher.KeywordsOnly() {
		c.status.Note(f.connection.collection + " has no vectorizer, " +
			"so the arms get the candidates of a keyword search")
	}
	source := compare.Collection{Searcher: searcher, Candidates: f.candidates}
	experiment.Search = source.Search
	return source.Resolve(c.ctx, set)
}

func (f *compareFlags) writeRuns(c *invocation, report *compare.Report) error {
	if f.trec == "" {
		return nil
	}
	for name, content := range report.TREC() {
		write := func(w io.Writer) error {
			_, err := w.Write(content)
			return err
		}
		if err := replaceFile(filepath.Join(f.trec, name), write); err != nil {
			return err
		}
	}
	c.status.Note("wrote the run files into " + f.trec)
	return nil
}
