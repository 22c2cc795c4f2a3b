// Package textfile reads text as people save it: gzipped or not, and with any line ends.
package textfile

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
)

// headSize is how much of a file shows its format.
const headSize = 256 << 10

// Unpack returns the bytes of r, decompressed if they are gzipped. The head is their start, until they are read.
func Unpack(r io.Reader) (content io.Reader, head []byte, err error) {
	if content, head, err = withHead(r); err != nil || !bytes.HasPrefix(head, []byte("\x1f\x8b")) {
		return content, head, err
	}
	unzipped, err := gzip.NewReader(content)
	if err != nil {
		return nil, nil, damagedGzip(err)
	}
	return withHead(gzipReader{unzipped})
}

func withHead(r io.Reader) (*bufio.Reader, []byte, error) {
	buffered := bufio.NewReaderSize(r, headSize)
	head, err := buffered.Peek(headSize)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return buffered, head, err
}

// NewScanner returns a scanner for tokens of up to maxBytes, which takes time in proportion to their length.
func NewScanner(r io.Reader, maxBytes int) *bufio.Scanner {
	scanner := bufio.NewScanner(fullReader{r})
	scanner.Buffer(nil, maxBytes)
	return scanner
}

// fullReader fills the buffer that it is given. A Scanner searches its whole token again after each
// read, so with a decoder's small reads a long line would take quadratic time.
type fullReader struct{ io.Reader }

func (f fullReader) Read(p []byte) (total int, err error) {
	for total < len(p) && err == nil {
		var n int
		n, err = f.Reader.Read(p[total:])
		total += n
	}
	return total, err
}

type gzipReader struct{ io.Reader }

func (g gzipReader) Read(p []byte) (int, error) {
	n, err := g.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = damagedGzip(err)
	}
	return n, err
}

func damagedGzip(err error) error {
	return fmt.Errorf("the gzip data is damaged or cut short (%w); copy or export the file again", err)
}
