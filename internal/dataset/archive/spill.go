package archive

import (
	"bufio"
	"fmt"
	"os"
)

// spill is a temporary file of texts: add them all, flush, then get them in any order.
type spill struct {
	file   *os.File
	writer *bufio.Writer
	size   int64
}

type span struct{ offset, length int64 }

func newSpill() (*spill, error) {
	file, err := os.CreateTemp("", "match2-import-")
	if err != nil {
		return nil, spillError(err)
	}
	// Where an open file can be removed, even a killed import leaves nothing behind.
	_ = os.Remove(file.Name())
	return &spill{file: file, writer: bufio.NewWriterSize(file, 1<<20)}, nil
}

func (s *spill) add(text string) span {
	_, _ = s.writer.WriteString(text) // The writer keeps its first error for flush.
	added := span{s.size, int64(len(text))}
	s.size += added.length
	return added
}

func (s *spill) flush() error { return spillError(s.writer.Flush()) }

func (s *spill) get(where span) (string, error) {
	text := make([]byte, where.length)
	_, err := s.file.ReadAt(text, where.offset)
	return string(text), spillError(err)
}

func (s *spill) discard() {
	_ = s.file.Close()
	_ = os.Remove(s.file.Name())
}

func spillError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w; set TMPDIR to a folder with room for a copy of the archive, unpacked", err)
}
