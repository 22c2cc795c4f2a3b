// Package archive reads questions, each with its best answer, from Stack Exchange dumps and tables.
package archive

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"match2/internal/dataset/table"
	"match2/internal/dataset/textfile"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// Question is one archived question, as plain text. ID is unique in its archive, and neither it nor
// Title is empty.
type Question struct {
	ID     string `json:"id"`
	Title  string `json:"question"`
	Body   string `json:"body,omitempty"`
	Answer string `json:"answer"`
	// Duplicates are the ids of the questions that this one repeats. They may be outside the archive.
	Duplicates []string `json:"duplicates,omitempty"`
	// NonDuplicates are those that a person found it not to repeat.
	NonDuplicates []string `json:"non_duplicates,omitempty"`
	// Wordings are other ways in which it was asked.
	Wordings []string `json:"wordings,omitempty"`
	// Properties are the values of Options.Keep, nil for an empty cell.
	Properties map[string]any `json:"properties,omitempty"`
	Evidence   `json:"-"`
}

// Evidence tells an importer how far to trust a question over what is stored for it.
type Evidence struct {
	Visibility Visibility
	// Thread is set if the body or the answer was picked from posts.
	Thread *Thread
	// Unended says that the file ends in this question, with nothing to show that it is not cut short.
	Unended bool
	// Lacks tells a part that the archive says nothing of from one that it says is empty.
	Lacks Parts
	// FormerID is the id that the first release gave this question, where that was another.
	FormerID string
}

// Label says whether the question repeats another, whatever was known before.
func (q *Question) Label(id string, isDuplicate bool) {
	to, from := &q.Duplicates, &q.NonDuplicates
	if !isDuplicate {
		to, from = from, to
	}
	if *from = slices.DeleteFunc(*from, func(other string) bool { return other == id }); !slices.Contains(*to, id) {
		*to = append(*to, id)
	}
}

// Parts selects parts of a question.
type Parts struct{ Title, Body, Answer, Duplicates, Wordings bool }

// maxTextBytes is where a title, a body or an answer is cut. Scoring reads far less.
const maxTextBytes = 256 << 10

// Options adjust reading. The zero value detects everything, and stops at the first bad row.
type Options struct {
	IDPrefix string // Keeps apart the ids of archives that share a collection.
	Encoding string
	Keep     []*Kept // Columns, or attributes of a dump's questions.

	// For tables only.
	Columns   Columns
	HTML      string
	Delimiter byte
	Sheet     string
	// Public lists, as COLUMN=VALUE|VALUE, the values that make a row public. With COLUMN alone, all do.
	Public []string
	// WithHidden also yields the questions that are not Public, so that an importer can remove them.
	WithHidden bool

	// OnBadRow is told of each row that is skipped, with its file and line.
	OnBadRow func(error)
	// OnNote is told what was chosen or guessed for the user.
	OnNote func(note string)
}

// Read yields the questions at path: a dump (a folder, Posts.xml or .7z) or a table. An error ends
// the sequence.
func Read(ctx context.Context, path string, stdin io.Reader, options Options) iter.Seq2[Question, error] {
	name := path
	if path == Stdin {
		name = "standard input"
	}
	return func(yield func(Question, error) bool) {
		r := &reading{ctx: ctx, name: name, options: options, yield: yield}
		err := r.open(path, stdin)
		if err == nil && r.count == 0 {
			err = errors.New("it holds no questions")
		}
		if err != nil && !errors.Is(err, errStopped) {
			yield(Question{}, fmt.Errorf("%s: %w", name, err))
		}
	}
}

var errStopped = errors.New("the consumer stopped")

// reading is one pass over an archive.
type reading struct {
	ctx            context.Context
	name           string
	options        Options
	yield          func(Question, error) bool
	count, skipped int
}

func (r *reading) open(path string, input io.Reader) error {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return r.dumpFolder(os.DirFS(path), os.DirFS(path))
	}
	if path != Stdin {
		file, err := os.Open(path)
		if err != nil {
			return errors.Unwrap(err) // The caller adds the path.
		}
		defer file.Close()
		input = file
	}
	content, head, err := textfile.Unpack(input)
	// Without marks and zero bytes, the start reads the same in UTF-8 and UTF-16.
	start := strings.ReplaceAll(string(head[:min(len(head), 200)]), "\x00", "")
	start = strings.TrimLeft(strings.ToValidUTF8(start, ""), "\ufeff \t\r\n")
	switch {
	case err != nil:
		return err
	case bytes.HasPrefix(head, []byte("7z\xbc\xaf\x27\x1c")):
		return r.sevenZip(content, path)
	case !strings.HasPrefix(start, "<?xml") && !strings.HasPrefix(start, "<posts"):
		return r.table(content)
	case isDumpFile(filepath.Base(path), postsName):
		return r.dump(content, os.DirFS(filepath.Dir(path))) // The links are beside it.
	}
	return r.dump(content, nil)
}

func (r *reading) emit(question Question) error {
	if err := r.ctx.Err(); err != nil {
		return err
	}
	question.ID = r.options.IDPrefix + question.ID
	for i, id := range question.Duplicates {
		question.Duplicates[i] = r.options.IDPrefix + id
	}
	if question.FormerID != "" {
		question.FormerID = r.options.IDPrefix + question.FormerID
	}
	for _, text := range []*string{&question.Title, &question.Body, &question.Answer} {
		if len(*text) > maxTextBytes {
			r.note("question %s: a text of %d KB is cut to the first %d", question.ID, len(*text)>>10, maxTextBytes>>10)
			*text = strings.ToValidUTF8((*text)[:maxTextBytes], "")
		}
	}
	r.count++
	if (question.Visibility == Public || r.options.WithHidden) && !r.yield(question, nil) {
		return errStopped
	}
	return nil
}

// skip reports a bad row and returns nil. It returns any other error, and all if nobody listens.
func (r *reading) skip(err error) error {
	if !table.IsRowError(err) || r.options.OnBadRow == nil {
		return err
	}
	r.skipped++
	r.options.OnBadRow(fmt.Errorf("%s: %w", r.name, err))
	return r.ctx.Err()
}

// each calls do for each row. It skips one that cannot be read, or for which do returns a row's error.
func (r *reading) each(rows iter.Seq2[table.Row, error], do func(table.Row) error) error {
	for row, err := range rows {
		if err == nil {
			err = do(row)
		}
		if err = cmp.Or(r.skip(err), r.ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

func (r *reading) note(format string, args ...any) {
	if r.options.OnNote != nil {
		r.options.OnNote(r.name + ": " + fmt.Sprintf(format, args...))
	}
}

var invisibles = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ", "\x00", "")

// Tidy removes the differences that come from where a text was typed, not from what it says.
func Tidy(text string) string {
	if strings.Contains(text, "\r") || strings.Contains(text, "\u00a0") || strings.Contains(text, "\x00") {
		text = invisibles.Replace(text)
	}
	return strings.TrimSpace(norm.NFC.String(text))
}
