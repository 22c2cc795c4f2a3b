package textfile

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
)

// Spill is a temporary file for what does not fit in memory: add it all, and then read it in any order.
// The zero value is empty. The file has no name, so it is freed with the Spill, or with the process.
type Spill struct {
	file   *os.File
	writer *bufio.Writer
	size   int64
	err    error
}

// Span is where a text lies in a Spill.
type Span struct{ offset, length int64 }

// Write appends. If that fails, so does any reading.
func (s *Spill) Write(p []byte) (int, error) {
	if s.writer == nil {
		if s.file, s.err = os.CreateTemp("", "match2-import-"); s.err == nil {
			_ = os.Remove(s.file.Name())
		}
		s.writer = bufio.NewWriterSize(s.file, 1<<20)
	}
	s.size += int64(len(p))
	_, _ = s.writer.Write(p) // The writer keeps its first error.
	return len(p), nil
}

// Add is Write that tells where the text lies.
func (s *Spill) Add(text string) Span {
	_, _ = s.Write([]byte(text))
	return Span{s.size - int64(len(text)), int64(len(text))}
}

// Flush returns the error of any Write.
func (s *Spill) Flush() error {
	if s.writer == nil || cmp.Or(s.err, s.writer.Flush()) == nil {
		return nil
	}
	return fmt.Errorf("%w; set TMPDIR to a folder with room for a copy of the archive, unpacked",
		cmp.Or(s.err, s.writer.Flush()))
}

// ReadAt reads what has been added.
func (s *Spill) ReadAt(p []byte, offset int64) (int, error) {
	if err := s.Flush(); err != nil {
		return 0, err
	}
	return s.file.ReadAt(p, offset)
}

// All returns a reader of all that has been added.
func (s *Spill) All() *io.SectionReader { return io.NewSectionReader(s, 0, s.size) }

// Get returns a text that was added.
func (s *Spill) Get(where Span) (string, error) {
	text := make([]byte, where.length)
	_, err := s.ReadAt(text, where.offset)
	return string(text), err
}
