// Package table streams rows from CSV, TSV, JSON Lines, JSON, YAML, xlsx and dumps' XML, gzipped or not.
// The caller says which columns it wants; format, delimiter and header are found from the content.
package table

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"slices"
	"strings"

	"match2/internal/dataset/textfile"
)

const (
	// SampleRows is how many rows show a file's format, its columns and what they hold.
	SampleRows = 1000
	// maxRowBytes keeps a stray quote or a file without line ends from filling the memory.
	maxRowBytes = 32 << 20
)

// Options say what to read. Only Columns is required.
type Options struct {
	Columns   []Column
	Formats   []Format // The first whose signs the file has applies.
	Encoding  string   // Such as "windows-1251"; see textfile.Decode.
	Delimiter byte     // Detected if 0.
	Sheet     string   // Of a workbook; if empty, the one that has the columns.
}

// RowError is a row that could not be read. Reading goes on after it.
type RowError struct {
	Line int
	Err  error
}

func (e *RowError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }
func (e *RowError) Unwrap() error { return e.Err }

// IsRowError says whether reading can go on after the error.
func IsRowError(err error) bool {
	_, is := errors.AsType[*RowError](err)
	return is
}

// Table is an open file. Its Heading is the header, or the keys of the first objects.
type Table struct {
	*Heading
	Sample []Row // The first rows, which Rows yields too.
	Close  func()

	aside textfile.Spill
	early []result
	next  func() (Row, error, bool)
}

type result struct {
	row Row
	err error
}

// sink takes rows and row errors, and returns false when it wants no more.
type sink = func(Row, error) bool

// Open reads the first rows, and checks that the wanted columns are there.
func Open(source io.Reader, options Options) (*Table, error) {
	r, t := newReader(options), &Table{}
	t.next, t.Close = iter.Pull2(func(yield sink) {
		if err := r.read(source, yield); err != nil {
			yield(Row{}, err)
		}
	})
	if err := t.readSample(r); err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

func (t *Table) readSample(r *reader) error {
	var rowErr error
	for len(t.early) < SampleRows {
		row, err, more := t.next()
		if !more {
			break
		}
		if err == nil {
			t.Sample = append(t.Sample, row)
		} else if !IsRowError(err) {
			return err
		}
		t.early, rowErr = append(t.early, result{row, err}), cmp.Or(rowErr, err)
	}
	if t.Heading = r.header; t.Heading == nil {
		if t.Heading = r.headingOfObjects(t.Sample); t.Sample == nil && rowErr != nil {
			return rowErr
		}
	}
	for i, row := range t.Sample {
		t.Sample[i] = t.matched(row)
	}
	return t.check()
}

// Rows yields the rows that are not blank, once. An error is either a *RowError, or the last thing yielded.
func (t *Table) Rows(yield func(Row, error) bool) {
	for _, next := range t.early {
		if !yield(t.matched(next.row), next.err) {
			return
		}
	}
	for row, err, more := t.next(); more && yield(t.matched(row), err); {
		row, err, more = t.next()
	}
}

// Each calls do for each row, and closes the table. A row that cannot be read, or for which do fails, goes to skip.
func (t *Table) Each(do func(Row) error, skip func(error)) error {
	defer t.Close()
	for row, err := range t.Rows {
		if err != nil && !IsRowError(err) {
			return err
		} else if err != nil {
			skip(err)
		} else if err = do(row); err != nil {
			skip(&RowError{row.Line, err})
		}
	}
	return nil
}

var (
	errEmpty = errors.New("the file is empty; export it again")
	// jsonStart is not that of a table under a title such as "[Export]". It allows for a comment, which the parser
	// then reports.
	jsonStart = regexp.MustCompile(`^(\s*//.*)*\s*(\{|\[\s*([\[{"\]]|$))`)
	// jsonLines is one object a line, where a bad line costs only itself.
	jsonLines = regexp.MustCompile(`^\s*\{.*[^{\[,\s][ \t]*\n\s*\{`)
	// unread has the starts of formats that people may take for tables. Many help desks export a web page as "Excel".
	unread = map[string]string{
		"\xd0\xcf\x11\xe0": "an old (.xls) or password-protected workbook; save it as .xlsx without a password",
		"BZh91AY":          "compressed with bzip2; unpack it first",
		"\xfd7zXZ":         "compressed with xz; unpack it first",
		"\x28\xb5\x2f\xfd": "compressed with zstd; unpack it first",
		"7z\xbc\xaf":       "a 7z archive; unpack it first",
		"PAR1\x15":         "a Parquet file; export it as CSV or JSON Lines",
		"SQLite format 3":  "a database; export a table as CSV or JSON Lines",
		"```":              "in a Markdown code fence; remove the lines with ```",
		"%PDF-":            "a PDF; export the data as CSV, JSON Lines or xlsx",
	}
	webPage = regexp.MustCompile(`(?i)^<(!doctype html|html|head|table)[\s>]`)
	mailbox = regexp.MustCompile(`^From \S.*\d:\d\d.*\n[\w-]+: `)
)

func (r *reader) read(source io.Reader, yield sink) error {
	unpacked, head, err := textfile.Unpack(source)
	if err != nil {
		return err
	}
	if bytes.HasPrefix(head, []byte("PK\x03\x04")) {
		return r.readWorkbook(unpacked, yield)
	}
	for start, advice := range unread {
		if bytes.HasPrefix(head, []byte(start)) {
			return errors.New("this is " + advice)
		}
	}
	text, head, err := textfile.Decode(unpacked, r.Encoding)
	switch content := strings.TrimLeft(string(head), " \t\n"); {
	case err != nil:
		return err
	case content == "":
		return errEmpty
	case slices.Contains(head[:min(len(head), 4)], 0): // UTF-16 without a byte-order mark.
		return textfile.ErrEncoding
	case mailbox.MatchString(content):
		return errors.New("this is a mailbox (mbox), which is not read; convert it to CSV with the columns " +
			"message_id, in_reply_to, from, date, subject and body")
	case webPage.MatchString(content):
		return errors.New("this is a web page, whatever its name; open it in a spreadsheet, " +
			"and save it as .xlsx or CSV")
	case strings.HasPrefix(content, "<?xml") || strings.HasPrefix(content, "<post"):
		return readXML(text, yield)
	case jsonLines.MatchString(content):
		return r.readJSONLines(text, yield)
	case jsonStart.MatchString(content):
		return r.readJSON(text, yield)
	case r.Delimiter == 0 && looksLikeYAML(content):
		return r.readYAML(text, yield)
	}
	return r.readDelimited(text, string(head), yield)
}

// readLine returns io.EOF with a last line that has no line break. Files that were joined have a mark in any line.
func readLine(text *bufio.Reader) (string, error) {
	var line []byte
	for len(line) <= maxRowBytes {
		part, err := text.ReadSlice('\n')
		if line = append(line, part...); !errors.Is(err, bufio.ErrBufferFull) {
			return strings.TrimSuffix(strings.TrimPrefix(string(line), "\ufeff"), "\n"), err
		}
	}
	return "", fmt.Errorf("a line is longer than %d MB; is this a table?", maxRowBytes>>20)
}
