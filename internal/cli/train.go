package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"match2/internal/bundle"
	"match2/internal/config"
	"match2/internal/dataset/archive"
	"match2/internal/dataset/labels"
	"match2/internal/language"
	"match2/internal/training"
	"match2/models"
	"match2/reranker"
)

// trainable are the built-in models that hold what the trainer starts from.
var trainable = []string{reranker.DefaultModel, bundle.Multilingual, "match2-large"}

const titlesToTellLanguage = 1000

type trainFlags struct {
	connection    connectionFlags
	settings      settingsFlags
	reading       readingFlags
	collection    training.Collection
	trainer       training.Trainer
	name, out     string
	from          string
	labels, qrels string
	bodies        bool
}

func newTrainCommand() *cobra.Command {
	var f trainFlags
	command := &cobra.Command{
		Use:   "train [SOURCE]",
		Short: "Train a model on your own archive",
		Long: `Train a model on your own archive, and compare it with the default on held-back questions.

SOURCE is whatever import takes. Without it, the live collection is read. The model learns from
known duplicates, and from questions that a body asks in other words than its title. With
100 labelled queries to train on, it also tunes the question encoder. The model is
installed under MATCH2_HOME, where running programs find it. An interrupted run resumes.
This needs the Python trainer, match2-train.

` + exitCodeHelp,
		Example: `  match2 train superuser.com.7z --name superuser
  match2 train faq.csv --labels asked.csv --name faq
  match2 train --collection Ticket --duplicates-property mergedInto --name tickets`,
		Args: cobra.MaximumNArgs(1),
		RunE: f.run,
	}
	f.connection.register(command)
	f.settings.register(command)
	f.reading.register(command)
	flags := command.Flags()
	flags.StringVar(&f.name, "name", "own", "the model's name")
	flags.StringVar(&f.from, "from", reranker.DefaultModel, "the `MODEL` to start from and compare with: "+strings.Join(trainable, ", "))
	flags.StringVar(&f.out, "out", "", "write the bundle to this `FOLDER` instead of installing it")
	flags.StringVar(&f.labels, "labels", "", "`FILE` of further queries with their duplicates, in any form that compare takes")
	flags.StringVar(&f.qrels, "qrels", "", "`FILE` with the labels of those queries, in TREC's or BEIR's form")
	flags.BoolVar(&f.bodies, "bodies", false, "read each question's body after its title, for a collection that reranks by both")
	flags.StringVar(&f.trainer.Encoder, "encoder", "", "a sentence encoder on the Hugging Face hub: a BERT to read answers, or a ModernBERT to read questions")
	flags.IntVar(&f.trainer.Seed, "seed", 0, "decides the split and the order of training")
	flags.StringVar(&f.trainer.Program, "trainer", "", "path of match2-train (default the one on PATH, else the checkout's)")
	flags.StringVar(&f.collection.ID, "id-property", "", "property with the ids that duplicates name (default sourceId, else the UUID)")
	flags.StringVar(&f.collection.Body, "body-property", "", "property with the questions' details (default body)")
	flags.StringVar(&f.collection.Duplicates, "duplicates-property", "", "property with the ids of known duplicates (default duplicateOf)")
	return command
}

func (f *trainFlags) run(command *cobra.Command, args []string) error {
	env, err := config.Load()
	if err != nil {
		return err
	}
	folder, err := bundle.Home(env.Home).FolderFor(f.name)
	if err = cmp.Or(err, f.checkName(), f.checkFrom(), f.checkSource(command, args)); err != nil {
		return withExitCode(exitUsage, err)
	}
	if err := f.trainer.Find(); err != nil {
		return err
	}
	status := &statusLine{out: command.ErrOrStderr()}
	defer status.stop()
	work := training.Work(filepath.Join(env.Home, "training", f.name))
	out := cmp.Or(f.out, work.Bundle())
	if err := f.prepare(command, args, work, status); err != nil {
		return err
	}
	if err := f.trainer.Run(command.Context(), work, out, command.OutOrStdout(), command.ErrOrStderr()); err != nil {
		return err
	}
	// A running program loads a model as soon as it is installed, so the encoder's weights come first.
	if err := fetchForFolder(command, out); err != nil {
		return err
	}
	if f.out == "" {
		if err := work.Install(folder); err != nil {
			return err
		}
		fmt.Fprintf(command.OutOrStdout(), "Installed as the model %q. To rerank with it: match2 enable --set model=%[1]s\n", f.name)
	}
	return cmp.Or(os.RemoveAll(string(work)), status.outcome())
}

// checkName keeps a model that may be worse from taking a built-in one's place in every running program.
func (f *trainFlags) checkName() error {
	if _, err := fs.Stat(models.FS, f.name); err == nil && f.out == "" {
		return fmt.Errorf("%q is a built-in model, which this one would replace whatever the verdict; choose another --name", f.name)
	}
	return nil
}

func (f *trainFlags) checkFrom() error {
	if !slices.Contains(trainable, f.from) {
		return fmt.Errorf("--from is %q; it must be one of %s", f.from, strings.Join(trainable, ", "))
	}
	return nil
}

// checkSource refuses flags that would otherwise be ignored.
func (f *trainFlags) checkSource(command *cobra.Command, args []string) error {
	if f.qrels != "" && f.labels == "" {
		return errors.New("--qrels needs the queries' texts too; give them with --labels")
	}
	unused, reason := []string{"id-column", "question-column", "body-column", "answer-column", "duplicates-column", "wordings-column",
		"thread-column", "author-column", "delimiter", "sheet", "html"}, "no SOURCE was given"
	if len(args) > 0 {
		unused, reason = []string{"url", "collection", "tenant", "question-property", "answer", "set", "id-property", "body-property", "duplicates-property"}, "a SOURCE was given, so no collection is read"
	}
	for _, name := range unused {
		if command.Flags().Changed(name) {
			return fmt.Errorf("--%s has no use here: %s", name, reason)
		}
	}
	return nil
}

func (f *trainFlags) prepare(command *cobra.Command, args []string, work training.Work, status *statusLine) error {
	reading, err := f.reading.options(status)
	if err != nil {
		return err
	}
	var labelled labels.Set
	if f.labels != "" {
		// A query without a label teaches nothing, and is no fault of the file.
		options := labels.Options{
			Qrels: f.qrels, IDPrefix: reading.IDPrefix, Encoding: reading.Encoding, AssumeNoDuplicate: true, OnNote: status.note,
			Bodies: f.bodies,
		}
		if labelled, err = labels.Read(command.Context(), f.labels, options); err != nil {
			return err
		}
		if !labelled.Labelled {
			return fmt.Errorf("%s has queries but no labels; it needs a column of duplicates, or --qrels", f.labels)
		}
		for _, entry := range labelled.Problems {
			if !entry.Expected {
				status.problem(fmt.Errorf("%s: %d × %s (%s)", f.labels, entry.Count, entry.Message, entry.Examples()))
			}
		}
	}
	questions, err := f.questions(command, args, reading)
	if err != nil {
		return err
	}
	if labelled.IDsAlone { // Its queries are the archive's own questions.
		questions, labelled.Queries = labelled.AddTo(questions), nil
	}
	status.start("Reading", -1)
	defer status.stop()
	var firstTitles []string
	counted := func(yield func(archive.Question, error) bool) {
		read := 0
		for question, err := range questions {
			if read++; read <= titlesToTellLanguage {
				firstTitles = append(firstTitles, question.Title)
			}
			// A collection's settings may have added the body already.
			if f.bodies && !strings.HasSuffix(question.Title, question.Body) {
				question.Title += "\n" + question.Body
			}
			if status.advanceTo(read); !yield(question, err) {
				return
			}
		}
	}
	err = work.Prepare(f.from, counted, labelled.Queries)
	if profile := language.Of(firstTitles); err == nil && profile.Foreign() && f.from != bundle.Multilingual && f.trainer.Encoder == "" {
		status.note(fmt.Sprintf("the archive does not look English (%s), but %s reads English only; pass --from %s", profile, f.from, bundle.Multilingual))
	}
	return err
}

func (f *trainFlags) questions(command *cobra.Command, args []string, reading archive.Options) (iter.Seq2[archive.Question, error], error) {
	if len(args) > 0 {
		return archive.Read(command.Context(), args[0], command.InOrStdin(), reading), nil
	}
	client, err := f.connection.client()
	if err != nil {
		return nil, err
	}
	f.collection.Name = f.connection.collection
	if f.collection.Settings, err = f.settings.settings(); err != nil {
		return nil, err
	}
	return f.collection.Questions(command.Context(), client)
}
