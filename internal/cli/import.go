package cli

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"iter"

	"github.com/spf13/cobra"

	"match2/internal/dataset/archive"
	"match2/internal/render"
	"match2/internal/weaviate/importer"
)

type importFlags struct {
	connection connectionFlags
	reading    readingFlags
	storing    importer.Options
	dryRun     bool
}

func newImportCommand() *cobra.Command {
	var f importFlags
	command := &cobra.Command{
		Use:   "import SOURCE",
		Short: "Store an archive of questions and answers in Weaviate",
		Long: `Store an archive of questions and answers in Weaviate.

SOURCE is a Stack Exchange dump (its folder, Posts.xml or .7z), or a file of CSV, TSV,
JSON Lines, JSON or xlsx, gzipped or not. "-" is standard input. Format, encoding and
columns are detected. Importing again replaces the same objects, and makes no copies.

` + exitCodeHelp,
		Example: `  match2 import superuser.com.7z
  match2 import tickets.csv --answer-column "Agent reply" --dry-run | head`,
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error { return f.run(command, args[0]) },
	}
	f.connection.register(command)
	flags := command.Flags()
	flags.BoolVar(&f.dryRun, "dry-run", false, "print the records as JSON Lines, without Weaviate")
	flags.StringVar(&f.storing.AnswerCollection, "answer-collection", "",
		"collection of answers (default Answer, or XAnswer for --collection X)")
	flags.StringVar(&f.storing.Vectorizer, "vectorizer", "",
		"vectorizer of a new collection, or none (default text2vec-transformers, if the server has it)")
	f.reading.register(command)
	suggestValues(command, "vectorizer", "text2vec-transformers", "none")
	return command
}

func (f *importFlags) run(command *cobra.Command, source string) error {
	status := &statusLine{out: command.ErrOrStderr()}
	defer status.stop()
	reading, err := f.reading.options(status)
	if err != nil {
		return err
	}
	if f.dryRun {
		questions := archive.Read(command.Context(), source, command.InOrStdin(), reading)
		return cmp.Or(printQuestions(command.OutOrStdout(), questions), status.outcome())
	}

	client, err := f.connection.client()
	if err != nil {
		return err
	}
	status.start("Reading", -1)
	reading.OnTotal = func(total int) { status.start("Importing", total) }
	f.storing.Collection, f.storing.OnRefusal, f.storing.OnNote = f.connection.collection, status.problem, status.note
	f.storing.OnProgress = func(totals importer.Totals) { status.advanceTo(totals.Stored + totals.Refused) }
	questions := archive.Read(command.Context(), source, command.InOrStdin(), reading)
	totals, err := importer.Import(command.Context(), client, questions, f.storing)
	status.stop()
	if totals.Stored > 0 {
		fmt.Fprintf(command.OutOrStdout(), "Imported %s into %s, %d with an answer.\n",
			countOf(totals.Stored, "question"), f.connection.collection, totals.Answered)
	}
	switch {
	case err != nil && totals.Stored > 0:
		return fmt.Errorf("%w (running the import again makes no copies)", err)
	case err == nil && totals.Stored == 0:
		return fmt.Errorf("nothing was imported into %s; see above", f.connection.collection)
	}
	return cmp.Or(err, status.outcome())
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
