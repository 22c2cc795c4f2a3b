// Package table streams rows from CSV, TSV, JSON Lines, JSON, YAML and xlsx, gzipped or not. The caller
// says which columns it wants; format, delimiter and header are found from the content.
package table

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"strings"

	"match2/internal/dataset/textfile"
)

// maxRowBytes keeps a stray quote or a file without line ends from filling the memory.
const maxRowBytes = 32 << 20

// Options say what to read. Only Columns is required.
type Options struct {
	Columns   []Column
	Formats   []Format // The first whose signs the file has applies.
	Encoding  string   // Such as "windows-1251"; see textfile.Decode.
	Delimiter byte     // Detected if 0.
	Sheet     string   // Of a workbook; if empty, the one that has the columns.
	// OnNote, if set, is told what was chosen for the user.
	OnNote func(note string)
	// OnHeading, if set, is told of the columns before the first row, and describes them to the user itself.
	OnHeading func(*Heading)
}

func (o Options) note(note string) {
	if o.OnNote != nil {
		o.OnNote(note)
	}
}

// RowError is a row that could not be read. Reading goes on after it.
type RowError struct {
	Line int
	Err  error
}

func (e *RowError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }
func (e *RowError) Unwrap() error { return e.Err }

var errEmpty = errors.New("the file is empty; export it again")

// Read yields the rows of r that are not blank. An error is either a *RowError, or the last thing
// yielded.
func Read(r io.Reader, options Options) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		if err := (catalog{options, map[int]*matcher{}, map[string]profile{}}).read(r, yield); err != nil {
			yield(Row{}, err)
		}
	}
}

// sink takes rows and row errors, and returns false when it wants no more.
type sink = func(Row, error) bool

func (c catalog) read(r io.Reader, yield sink) error {
	unpacked, head, err := textfile.Unpack(r)
	if err != nil {
		return err
	}
	if bytes.HasPrefix(head, []byte("PK\x03\x04")) {
		return c.readWorkbook(unpacked, yield)
	}
	if err := refuseByMagic(head); err != nil {
		return err
	}
	text, head, err := textfile.Decode(unpacked, c.Encoding)
	if err != nil {
		return err
	}
	switch content := strings.TrimLeft(string(head), " \t\n"); {
	case content == "":
		return errEmpty
	case bytes.IndexByte(head[:min(len(head), 4)], 0) >= 0: // UTF-16 without a byte-order mark.
		return textfile.ErrEncoding
	case mailbox.MatchString(content):
		return errors.New("this is a mailbox (mbox), which is not read; convert it to CSV with the columns " +
			"message_id, in_reply_to, from, date, subject and body")
	case webPage.MatchString(content):
		return errors.New("this is a web page, whatever its name; open it in a spreadsheet, " +
			"and save it as .xlsx or CSV")
	case jsonLines.MatchString(content):
		return c.readObjects(lineObjects(text), yield)
	case jsonStart.MatchString(content):
		return c.readObjects(c.documentObjects(text), yield)
	case c.Delimiter == 0 && looksLikeYAML(content):
		return c.readObjects(yamlObjects(text), yield)
	default:
		return c.readDelimited(text, string(head), yield)
	}
}

var (
	// webPage knows what many help desks export as "Excel".
	webPage = regexp.MustCompile(`(?i)^<(!doctype html|html|head|table)[\s>]`)
	mailbox = regexp.MustCompile(`^From \S.*\d:\d\d.*\n[\w-]+: `)
)

func refuseByMagic(head []byte) error {
	for magic, advice := range map[string]string{
		"\xd0\xcf\x11\xe0": "an old (.xls) or password-protected workbook; save it as .xlsx without a password",
		"BZh91AY":          "compressed with bzip2; unpack it first",
		"\xfd7zXZ":         "compressed with xz; unpack it first",
		"\x28\xb5\x2f\xfd": "compressed with zstd; unpack it first",
		"7z\xbc\xaf":       "a 7z archive; unpack it first",
		"PAR1\x15":         "a Parquet file; export it as CSV or JSON Lines",
		"SQLite format 3":  "a database; export a table as CSV or JSON Lines",
		"```":              "in a Markdown code fence; remove the lines with ```",
		"%PDF-":            "a PDF; export the data as CSV, JSON Lines or xlsx",
	} {
		if bytes.HasPrefix(head, []byte(magic)) {
			return errors.New("this is " + advice)
		}
	}
	return nil
}

func newLineScanner(r io.Reader) *bufio.Scanner { return textfile.NewScanner(r, maxRowBytes) }

func scanError(lines *bufio.Scanner, line int) error {
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("line %d is longer than %d MB; is this a table?", line, maxRowBytes>>20)
	}
	return lines.Err()
}
