package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	"github.com/spf13/cobra"

	"match2/internal/dataset/archive"
	"match2/internal/render"
	"match2/internal/weaviate/importer"
)

type importFlags struct {
	connection  connectionFlags
	reading     readingFlags
	storing     importer.Options
	keep, nodes []string

	dryRun, diff, warm bool
}

func newImportCommand() *cobra.Command {
	var f importFlags
	command := &cobra.Command{
		Use:   "import SOURCE",
		Short: "Store an archive of questions and answers in Weaviate",
		Long: `Store an archive of questions and answers in Weaviate.

SOURCE is a Stack Exchange dump (its folder, Posts.xml or .7z), or a file of CSV, TSV,
JSON Lines, JSON, YAML or xlsx, gzipped or not. "-" is standard input. Columns are found
by their names; "none" as a column's name turns it off. A thread's answer is its marked
reply, else the best public reply by someone other than the asker. What the file marks as
private, deleted or a draft is left out, and removed if it is stored.

Importing again writes only what the file holds and has changed, and makes no copies.`,
		Example: `  match2 import superuser.com.7z
  match2 import tickets.csv --answer-column "Agent reply" --dry-run | head
  match2 import tickets.ndjson --keep url,tags,status,created_at --prune --warm`,
		Args: cobra.ExactArgs(1),
		RunE: action(f.run),
	}
	f.connection.register(command)
	flags := command.Flags()
	flags.BoolVar(&f.dryRun, "dry-run", false, "print the records as JSON Lines, without Weaviate")
	flags.BoolVar(&f.diff, "diff", false,
		"print what would change in Weaviate as JSON Lines, and change nothing (as --dry-run does with --prune)")
	flags.StringSliceVar(&f.keep, "keep", nil,
		"other `columns` to store, each as [PROPERTY=]COLUMN[:TYPE]; types: "+strings.Join(archive.KeptTypes, ", "))
	flags.BoolVar(&f.storing.Prune, "prune", false,
		"delete the imported questions that the file lacks, with their answers")
	addCountFlag(command, &f.storing.Limit, "prune-limit", 0,
		"most questions that may be deleted or replaced, or lose a text (default a tenth; of few, up to 3)")
	flags.BoolVar(&f.storing.CopyDuplicates, "wordings", false,
		"copy the text of each duplicate that the archive links into its original's wordings")
	flags.BoolVar(&f.warm, "warm", false, "then wait until what is new or changed is encoded, as match2 warm does")
	flags.StringSliceVar(&f.nodes, "node", nil, "`URLs` of the cluster's other Weaviate nodes, for --warm")
	flags.StringSliceVar(&f.storing.QuestionProperties, "question-property", nil,
		"`properties` that a new collection's reranker reads: title, or title,body (default if any has a body)")
	flags.StringVar(&f.storing.AnswerCollection, "answer-collection", "",
		"collection of answers (default Answer, or XAnswer for --collection X)")
	flags.StringVar(&f.storing.Vectorizer, "vectorizer", "",
		"vectorizer of a new collection, or none (default text2vec-transformers, if the server has it)")
	flags.StringVar(&f.storing.Model, "model", "",
		"model of a new collection, which also decides its vectors (default match2-multilingual, "+
			"if the archive is not English)")
	flags.StringVar(&f.storing.Tokenization, "tokenization", "",
		"how a new collection's keyword search splits words (default as suits the language)")
	f.reading.register(command)
	suggestValues(command, "tokenization", "word", "lowercase", "trigram", "kagome_ja", "kagome_kr", "gse_ch")
	suggestValues(command, "vectorizer", "text2vec-transformers", "none")
	return command
}

func (f *importFlags) run(c *invocation) error {
	options := f.storing
	options.Collection, options.Reading = f.connection.collection, f.reading.options(c.status)
	options.DryRun, options.Status = f.dryRun || f.diff, c.status
	for _, spec := range f.keep {
		options.Reading.Keep = append(options.Reading.Keep, archive.ParseKept(spec))
	}
	if err := cmp.Or(f.validate(), importer.CheckKept(options.Reading.Keep)); err != nil {
		return usageError(err)
	}
	if f.dryRun && !f.diff && !options.Prune {
		return printQuestions(c.out, archive.Read(c.ctx, c.args[0], c.in, options.Reading))
	}
	if err := f.store(c, options); err != nil {
		return err
	}
	if f.warm && !options.DryRun {
		warming := warmFlags{connection: f.connection, nodes: f.nodes}
		warming.connection.onRetry = nil
		if err := withEnv(warming.run)(c); err != nil {
			return fmt.Errorf("the import is done, but warming: %w", err)
		}
	}
	return nil
}

func (f *importFlags) validate() error {
	if len(f.nodes) > 0 && !f.warm {
		return errors.New("--node has no use without --warm")
	}
	if read := strings.Join(f.storing.QuestionProperties, ","); read != "" && read != "title" && read != "title,body" {
		return fmt.Errorf("--question-property is %q; give title, or title,body", read)
	}
	return nil
}

func (f *importFlags) store(c *invocation, options importer.Options) error {
	f.connection.onRetry = c.status.SharedNote()
	client, err := f.connection.client()
	if err != nil {
		return err
	}
	changes := bufio.NewWriter(c.out) // It keeps its first error for Flush.
	options.OnChange = func(change importer.Change) {
		if options.DryRun {
			_ = render.WriteJSON(changes, change)
		}
	}
	totals, err := importer.Import(c.ctx, client, c.args[0], c.in, options)
	err = cmp.Or(err, changes.Flush())
	if totals.Stored+totals.Hidden == 0 {
		return cmp.Or(err, fmt.Errorf("nothing was imported into %s; see above", f.connection.collection))
	}
	c.status.Note(describeChanges(totals, options))
	if options.DryRun {
		return err
	}
	c.printf("Imported %s into %s, %d with an answer.\n",
		countOf(totals.Stored, "question"), f.connection.collection, totals.Answered)
	if err != nil {
		return fmt.Errorf("%w (running the import again makes no copies)", err)
	}
	return nil
}

func describeChanges(totals importer.Totals, options importer.Options) string {
	description := fmt.Sprintf("%d new, %d changed, %d unchanged", totals.Added, totals.Updated,
		totals.Stored-totals.Added-totals.Updated)
	if options.Prune && options.DryRun {
		description += fmt.Sprintf(", %d to delete", totals.Deleted)
	} else if options.Prune {
		description += fmt.Sprintf(", %d deleted", totals.Deleted)
	}
	description += ", " + countOf(totals.Withdrawn, "answer") + " withdrawn"
	if totals.Removed > 0 {
		description += fmt.Sprintf(", %d removed as private", totals.Removed)
	}
	if totals.Reworded > 0 {
		description += fmt.Sprintf(", %d changed with their duplicates", totals.Reworded)
	}
	if options.DryRun {
		description += "; nothing was written"
	}
	return description
}

func printQuestions(out io.Writer, questions iter.Seq2[archive.Question, error]) error {
	buffered := bufio.NewWriter(out)
	for question, err := range questions {
		if err == nil {
			err = render.WriteJSON(buffered, question)
		}
		if err != nil {
			return cmp.Or(err, buffered.Flush())
		}
	}
	return buffered.Flush()
}
