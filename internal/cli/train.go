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
	"github.com/spf13/pflag"

	"match2/internal/bundle"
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
	replace       bool
}

func newTrainCommand() *cobra.Command {
	var f trainFlags
	command := &cobra.Command{
		Use:   "train [SOURCE]",
		Short: "Train a model on your own archive",
		Long: `Train a model on your own archive, and compare it with the default on held-back questions.

SOURCE is whatever import takes. Without it, the live collection is read. No labels are needed:
the model learns which answers and bodies go with which titles, and from any known duplicates.
If it is not clearly better, the default is kept. The model is installed under MATCH2_HOME, where
running programs find it. It takes up to a quarter of an hour on two cores, and an interrupted
run resumes. This needs the Python trainer, match2-train.`,
		Example: `  match2 train --collection Question
  match2 train superuser.com.7z --name superuser
  match2 train faq.csv --labels asked.csv --name faq`,
		Args: cobra.MaximumNArgs(1),
		RunE: action(withEnv(f.run)),
	}
	f.registerCollection(command)
	f.reading.register(command)
	flags := command.Flags()
	flags.StringVar(&f.name, "name", "own", "the model's name")
	flags.BoolVar(&f.replace, "replace", false,
		"replace a model of that name, even in service, if the new one beats the default")
	addChoiceFlag(command, &f.from, "from",
		"the `MODEL` to start from and compare with: "+strings.Join(trainable, ", ")+
			" (default the collection's, else by language)", trainable...)
	flags.StringVar(&f.out, "out", "", "write the bundle to this `FOLDER` instead of installing it")
	flags.StringVar(&f.labels, "labels", "", "`FILE` of queries with their duplicates, in any form that compare takes")
	flags.StringVar(&f.qrels, "qrels", "", "`FILE` with the labels of those queries, in TREC's or BEIR's form")
	flags.BoolVar(&f.bodies, "bodies", false, "the model is for a collection that reranks by title and body")
	flags.StringVar(&f.trainer.Encoder, "encoder", "",
		"a sentence encoder on the Hugging Face hub: a BERT to read answers, or a ModernBERT to read questions")
	flags.IntVar(&f.trainer.Seed, "seed", 0, "decides what is held back, and the order of training")
	flags.StringVar(&f.trainer.Program, "trainer", "", "path of match2-train (default on PATH, else the checkout's)")
	return command
}

func (f *trainFlags) registerCollection(command *cobra.Command) {
	f.connection.register(command)
	f.settings.register(command)
	flags := command.Flags()
	addIDPropertyFlag(command, &f.collection.ID)
	flags.StringVar(&f.collection.Body, "body-property", "",
		"property with the questions' details (default by its name)")
	flags.StringVar(&f.collection.Duplicates, "duplicates-property", "",
		"property with the ids of known duplicates (default duplicateOf)")
}

func (f *trainFlags) run(c *invocation) error {
	folder, err := bundle.Home(c.env.Home).FolderFor(f.name)
	folder = cmp.Or(f.out, folder)
	if err = cmp.Or(err, f.checkSource(c), f.checkTarget(folder)); err != nil {
		return usageError(err)
	}
	if err := f.trainer.Find(); err != nil {
		return err
	}
	work := training.Work(filepath.Join(c.env.Home, "training", f.name))
	claim, err := work.Claim()
	if err != nil {
		return err
	}
	defer claim.Close()
	if err := f.prepare(c, work); err != nil {
		return err
	}
	if err := f.trainer.Run(c.ctx, work, c.out, c.status.Out); err != nil {
		return err
	}
	if err := f.install(c, work, folder); err != nil {
		return err
	}
	return os.RemoveAll(string(work))
}

func (f *trainFlags) install(c *invocation, work training.Work, folder string) error {
	source, said := work.Bundle(), "Wrote the model to "+folder+"."
	switch better := training.HasBundle(source); {
	case !better && training.HasBundle(folder):
		c.printf("The model in %s stays as it is.\n", folder)
		return nil
	case !better: // Whatever names the model next must still find it.
		source, said = work.Default(), fmt.Sprintf("Keeping %s: %s holds a copy of it.", f.from, folder)
	case f.out == "":
		said = fmt.Sprintf(
			"Installed as the model %q. To rerank with it: match2 enable --collection %s --set model=%[1]s",
			f.name, f.connection.collection)
	}
	// A running program loads a model as soon as it is installed, so the encoders' weights come first.
	if err := cmp.Or(f.checkTarget(folder), c.fetchForFolder(source)); err != nil {
		return err
	}
	if err := training.Install(source, folder); err != nil {
		return err
	}
	fmt.Fprintln(c.out, said)
	return nil
}

// checkTarget keeps an untried model from taking another's place in running programs, and long work from being lost.
func (f *trainFlags) checkTarget(folder string) error {
	folder, err := filepath.Abs(folder)
	if err != nil {
		return err
	}
	// --out may lead into any program's MATCH2_HOME, on a file system that ignores case.
	parent, name := filepath.Dir(folder), strings.ToLower(filepath.Base(folder))
	if _, err := fs.Stat(models.FS, name); err == nil && filepath.Base(parent) == "models" {
		return fmt.Errorf("%q is a built-in model, which this one would replace; choose another name", name)
	}
	if training.HasBundle(folder) && !f.replace {
		return fmt.Errorf("%s holds a model, which may be in service; choose another name, or pass --replace", folder)
	}
	if _, err := os.Stat(folder); err == nil {
		parent = folder // such as a mounted volume, whose own parent is read-only
	} else if err := os.MkdirAll(parent, 0o755); err != nil {
		return err
	}
	if err := checkWritableFolder(parent); err != nil {
		return fmt.Errorf("cannot write a bundle to %s: %w", folder, err)
	}
	return nil
}

// checkSource refuses flags that would otherwise be ignored.
func (f *trainFlags) checkSource(c *invocation) (err error) {
	if f.qrels != "" && f.labels == "" {
		return errors.New("--qrels needs the queries' texts too; give them with --labels")
	}
	register, reason := new(readingFlags).register, "no SOURCE was given"
	if len(c.args) > 0 {
		register, reason = new(trainFlags).registerCollection, "a SOURCE was given, so no collection is read"
	}
	var unused cobra.Command
	register(&unused)
	c.flags.Visit(func(flag *pflag.Flag) {
		readsLabels := f.labels != "" && (flag.Name == "encoding" || flag.Name == "id-prefix")
		if unused.Flags().Lookup(flag.Name) != nil && !readsLabels {
			err = fmt.Errorf("--%s has no use here: %s", flag.Name, reason)
		}
	})
	return err
}

func (f *trainFlags) prepare(c *invocation, work training.Work) error {
	reading := f.reading.options(c.status)
	var labelled labels.Set
	if f.labels != "" {
		// A query without a label teaches nothing, and is no fault of the file.
		options := labels.Options{
			Qrels: f.qrels, IDPrefix: reading.IDPrefix, Encoding: reading.Encoding,
			AssumeNoDuplicate: true, OnNote: c.status.Note, Bodies: f.bodies,
		}
		var err error
		if labelled, err = labels.Read(c.ctx, f.labels, options); err != nil {
			return err
		}
		if !labelled.Labelled {
			return fmt.Errorf("%s has queries but no labels; it needs a column of duplicates, or --qrels", f.labels)
		}
		for _, entry := range labelled.Problems {
			if !entry.Expected {
				c.status.Skip(fmt.Errorf("%s: %d × %s (%s)", f.labels, entry.Count, entry.Message, entry.Examples()))
			}
		}
	}
	questions, err := f.questions(c, reading)
	if err != nil {
		return err
	}
	if labelled.IDsAlone { // Its queries are the archive's own questions.
		questions, labelled.Queries = labelled.AddTo(questions), nil
	}
	c.status.Start("Reading", -1)
	defer c.status.Stop()
	var firstTitles []string
	counted := func(yield func(archive.Question, error) bool) {
		read := 0
		for question, err := range questions {
			if read++; read <= titlesToTellLanguage {
				firstTitles = append(firstTitles, question.Title)
			}
			// A collection's settings may have added the body already.
			if f.bodies && !strings.Contains(question.Title, question.Body) {
				question.Title += "\n" + question.Body
			}
			if c.status.AdvanceTo(read); !yield(question, err) {
				return
			}
		}
	}
	if err := work.Write(counted, labelled.Queries); err != nil {
		return err
	}
	if f.from == "" {
		f.from = startingModel(f.collection.Model, language.Of(firstTitles))
		c.status.Note("starting from " + f.from)
	}
	return work.StartFrom(f.from)
}

func startingModel(inUse string, titles language.Profile) string {
	switch {
	case titles.Foreign():
		return bundle.Multilingual
	case slices.Contains(trainable, inUse):
		return inUse
	}
	return reranker.DefaultModel
}

func (f *trainFlags) questions(c *invocation, reading archive.Options) (iter.Seq2[archive.Question, error], error) {
	if len(c.args) > 0 {
		return archive.Read(c.ctx, c.args[0], c.in, reading), nil
	}
	client, err := f.connection.client()
	if err != nil {
		return nil, err
	}
	f.collection.Name = f.connection.collection
	f.collection.Settings = f.settings.settings()
	return f.collection.Questions(c.ctx, client)
}
