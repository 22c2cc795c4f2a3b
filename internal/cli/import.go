package cli

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"iter"
	"strings"

	"github.com/spf13/cobra"

	"match2/internal/archive"
	"match2/internal/importer"
	"match2/internal/safetext"
	"match2/internal/textfile"
)

type importFlags struct {
	connection connectionFlags
	reading    archive.Options
	storing    importer.Options
	delimiter  string
	dryRun     bool
}

func newImportCommand() *cobra.Command {
	f := importFlags{reading: archive.Options{HTML: archive.HTMLAuto}}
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
	flags.StringVar(&f.reading.IDPrefix, "id-prefix", "", "text put before each id, to keep archives in one collection apart")
	flags.StringVar(&f.reading.Columns.ID, "id-column", "", "column of ids")
	flags.StringVar(&f.reading.Columns.Question, "question-column", "", "column of questions, or their titles")
	flags.StringVar(&f.reading.Columns.Body, "body-column", "", "column of the questions' details")
	flags.StringVar(&f.reading.Columns.Answer, "answer-column", "", "column of answers")
	flags.StringVar(&f.reading.Columns.Duplicates, "duplicates-column", "", "column of the ids of known duplicates")
	flags.StringVar(&f.reading.Encoding, "encoding", "", "encoding of the text, such as windows-1251")
	flags.StringVar(&f.delimiter, "delimiter", "", "one character between fields, or tab")
	flags.StringVar(&f.reading.Sheet, "sheet", "", "sheet of an xlsx workbook")
	addChoiceFlag(command, (*string)(&f.reading.HTML), "html", "whether a table's texts are HTML",
		string(archive.HTMLAuto), string(archive.HTMLAlways), string(archive.HTMLNever))
	suggestValues(command, "vectorizer", "text2vec-transformers", "none")
	suggestValues(command, "encoding", "utf-8", "utf-16le", "windows-1250", "windows-1251", "windows-1252", "gbk", "shift_jis")
	return command
}

func (f *importFlags) run(command *cobra.Command, source string) error {
	delimiter, err := parseDelimiter(f.delimiter)
	if err = cmp.Or(err, textfile.CheckEncoding(f.reading.Encoding)); err != nil {
		return withExitCode(exitUsage, err)
	}
	status := &statusLine{out: command.ErrOrStderr()}
	defer status.stop()
	f.reading.Delimiter, f.reading.OnBadRow, f.reading.OnNote = delimiter, status.problem, status.note
	if f.dryRun {
		questions := archive.Read(command.Context(), source, command.InOrStdin(), f.reading)
		return cmp.Or(printQuestions(command.OutOrStdout(), questions), status.outcome())
	}

	client, err := f.connection.client()
	if err != nil {
		return err
	}
	status.start("Reading", -1)
	f.reading.OnTotal = func(total int) { status.start("Importing", total) }
	f.storing.Collection, f.storing.OnRefusal, f.storing.OnNote = f.connection.collection, status.problem, status.note
	f.storing.OnProgress = func(totals importer.Totals) { status.advanceTo(totals.Stored + totals.Refused) }
	questions := archive.Read(command.Context(), source, command.InOrStdin(), f.reading)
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

func parseDelimiter(value string) (byte, error) {
	switch {
	case value == "":
		return 0, nil
	case value == "tab" || value == `\t`:
		return '\t', nil
	case len(value) == 1 && !strings.ContainsAny(value, "\" \r\n"):
		return value[0], nil
	}
	return 0, fmt.Errorf("--delimiter is %q; give one ASCII character such as ; or the word tab", value)
}

func printQuestions(out io.Writer, questions iter.Seq2[archive.Question, error]) error {
	buffered := bufio.NewWriter(out)
	for question, err := range questions {
		if err == nil {
			err = safetext.WriteJSON(buffered, question)
		}
		if err != nil {
			return cmp.Or(err, buffered.Flush())
		}
	}
	return buffered.Flush()
}
