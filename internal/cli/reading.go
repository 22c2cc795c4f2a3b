package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"match2/internal/dataset/archive"
	"match2/internal/dataset/textfile"
	"match2/internal/progress"
)

// readingFlags say how to read an archive's file.
type readingFlags struct{ given archive.Options }

func (r *readingFlags) options(status *progress.Reporter) archive.Options {
	r.given.OnBadRow, r.given.OnNote = status.Skip, status.Note
	return r.given
}

func addEncodingFlag(command *cobra.Command, encoding *string) {
	command.Flags().Func("encoding", "`name` of the file's encoding if it is not UTF-8, such as windows-1252",
		func(name string) error {
			*encoding = name
			return textfile.CheckEncoding(name)
		})
	suggestValues(command, "encoding", "utf-16le", "windows-1250", "windows-1251", "windows-1252", "gbk", "shift_jis")
}

func (r *readingFlags) register(command *cobra.Command) {
	flags, options, columns := command.Flags(), &r.given, &r.given.Columns
	flags.StringVar(&options.IDPrefix, "id-prefix", "",
		"text put before each id, to keep archives in one collection apart")
	flags.StringVar(&columns.ID, "id-column", "", "column of ids, or several with commas between")
	flags.StringVar(&columns.Question, "question-column", "", "column of questions, or their titles")
	flags.StringVar(&columns.Body, "body-column", "", "column of the questions' details")
	flags.StringVar(&columns.Answer, "answer-column", "", "column of answers")
	flags.StringVar(&columns.Duplicates, "duplicates-column", "", "column of the ids of known duplicates")
	flags.StringVar(&columns.Wordings, "wordings-column", "",
		"column of other ways to ask the question, or several with commas between")
	flags.StringVar(&columns.Thread, "thread-column", "", "column of the thread's id, where each row is one post")
	flags.StringVar(&columns.Author, "author-column", "", "column of who wrote a post")
	flags.StringVar(&columns.Time, "time-column", "",
		"column of when a post was written, or none to keep the file's order")
	flags.StringArrayVar(&options.Public, "public", nil, "the public values of a column, as `COLUMN=A|B`; "+
		"rows with others are left out. With COLUMN alone, it hides nothing")
	addEncodingFlag(command, &options.Encoding)
	flags.Func("delimiter", "one `character` between fields, or tab", func(value string) error {
		if value == "tab" || value == `\t` {
			value = "\t"
		}
		if len(value) != 1 || strings.ContainsAny(value, "\" \r\n") {
			return errors.New("give one ASCII character such as ; or the word tab")
		}
		options.Delimiter = value[0]
		return nil
	})
	flags.StringVar(&options.Sheet, "sheet", "", "sheet of an xlsx workbook")
	options.HTML = archive.HTMLAuto
	addChoiceFlag(command, &options.HTML, "html", "whether a table's texts are HTML",
		archive.HTMLAuto, archive.HTMLAlways, archive.HTMLNever)
}
