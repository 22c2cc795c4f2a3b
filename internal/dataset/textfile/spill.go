package textfile

import (
	"bufio"
	"fmt"
	"io"
	"os"
)

// Spill is a temporary file for what does not fit in memory: add it all, and then read it in any order.
type Spill struct {
	file   *os.File
	writer *bufio.Writer
	size   int64
}

// Span is where a text lies in a Spill.
type Span struct{ offset, length int64 }

// NewSpill makes an empty file in TMPDIR.
func NewSpill() (*Spill, error) {
	file, err := os.CreateTemp("", "match2-import-")
	if err != nil {
		return nil, spillError(err)
	}
	// Where an open file can be removed, even a killed import leaves nothing behind.
	_ = os.Remove(file.Name())
	return &Spill{file: file, writer: bufio.NewWriterSize(file, 1<<20)}, nil
}

func (s *Spill) Write(p []byte) (int, error) {
	s.size += int64(len(p))
	n, err := s.writer.Write(p)
	return n, spillError(err)
}

// Add appends a text. If that fails, so does any reading.
func (s *Spill) Add(text string) Span {
	_, _ = s.writer.WriteString(text) // The writer keeps its first error.
	s.size += int64(len(text))
	return Span{s.size - int64(len(text)), int64(len(text))}
}

// ReadAt reads what has been added.
func (s *Spill) ReadAt(p []byte, offset int64) (int, error) {
	if err := s.writer.Flush(); err != nil {
		return 0, spillError(err)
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

// Discard removes the file.
func (s *Spill) Discard() {
	_ = s.file.Close()
	_ = os.Remove(s.file.Name())
}

func spillError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w; set TMPDIR to a folder with room for a copy of the archive, unpacked", err)
}
