package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"match2/internal/dataset/archive"
	"match2/internal/dataset/textfile"
)

// readingFlags say how to read an archive's file.
type readingFlags struct {
	given     archive.Options
	delimiter string
}

func (r *readingFlags) register(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&r.given.IDPrefix, "id-prefix", "",
		"text put before each id, to keep archives in one collection apart")
	flags.StringVar(&r.given.Columns.ID, "id-column", "", "column of ids, or several with commas between")
	flags.StringVar(&r.given.Columns.Question, "question-column", "", "column of questions, or their titles")
	flags.StringVar(&r.given.Columns.Body, "body-column", "", "column of the questions' details")
	flags.StringVar(&r.given.Columns.Answer, "answer-column", "", "column of answers")
	flags.StringVar(&r.given.Columns.Duplicates, "duplicates-column", "", "column of the ids of known duplicates")
	flags.StringVar(&r.given.Columns.Wordings, "wordings-column", "",
		"column of other ways to ask the question, or several with commas between")
	flags.StringVar(&r.given.Columns.Thread, "thread-column", "",
		"column of the thread's id, where each row is one post")
	flags.StringVar(&r.given.Columns.Author, "author-column", "", "column of who wrote a post")
	flags.StringVar(&r.given.Columns.Time, "time-column", "",
		"column of when a post was written, or none to keep the file's order")
	flags.StringArrayVar(&r.given.Public, "public", nil,
		"the public values of a column, as `COLUMN=A|B`; rows with others are left out. With COLUMN alone, "+
			"it hides nothing")
	flags.StringVar(&r.given.Encoding, "encoding", "", "encoding of a text that is not UTF-8, such as windows-1252")
	flags.StringVar(&r.delimiter, "delimiter", "", "one character between fields, or tab")
	flags.StringVar(&r.given.Sheet, "sheet", "", "sheet of an xlsx workbook")
	r.given.HTML = archive.HTMLAuto
	addChoiceFlag(command, (*string)(&r.given.HTML), "html", "whether a table's texts are HTML",
		string(archive.HTMLAuto), string(archive.HTMLAlways), string(archive.HTMLNever))
	suggestValues(command, "encoding", "utf-8", "utf-16le", "windows-1250", "windows-1251", "windows-1252", "gbk",
		"shift_jis")
}

func (r *readingFlags) options(status *statusLine) (archive.Options, error) {
	options := r.given
	delimiter, err := parseDelimiter(r.delimiter)
	if err = cmp.Or(err, textfile.CheckEncoding(options.Encoding)); err != nil {
		return options, withExitCode(exitUsage, err)
	}
	options.Delimiter, options.OnBadRow, options.OnNote = delimiter, status.problem, status.note
	return options, nil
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
