// Package textfile reads text as people save it: gzipped or not, and with any line ends.
package textfile

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// headSize is how much of a file shows its format.
const headSize = 256 << 10

// ErrEncoding is wrapped by the error of a text that is not UTF-8, and whose encoding was not named.
var ErrEncoding = errors.New(`the text is not UTF-8; save it as "CSV UTF-8", or name its encoding: ` +
	`--encoding windows-1252 reads Excel's plain "CSV" from Western Europe and the Americas ` +
	"(others are windows-1250, windows-1251, shift_jis and utf-16le)")

// CheckEncoding returns an error unless Decode knows the name.
func CheckEncoding(name string) error {
	if _, err := htmlindex.Get(name); err != nil && name != "" {
		return fmt.Errorf("unknown encoding %q; use a name such as utf-8, utf-16le, windows-1251 or shift_jis", name)
	}
	return nil
}

// Unpack returns the bytes of r, decompressed if they are gzipped. The head is their start, until they are read.
func Unpack(r io.Reader) (content io.Reader, head []byte, err error) {
	if content, head, err = withHead(r); err != nil || !bytes.HasPrefix(head, []byte("\x1f\x8b")) {
		return content, head, err
	}
	damaged := func(err error) error {
		return fmt.Errorf("the gzip data is damaged or cut short (%w); copy or export the file again", err)
	}
	unzipped, err := gzip.NewReader(content)
	if err != nil {
		return nil, nil, damaged(err)
	}
	return withHead(explained{unzipped, damaged})
}

// Decode is Unpack that returns UTF-8 with "\n" line ends. A byte-order mark decides the encoding, else its name does.
// With neither, the text must be UTF-8.
func Decode(r io.Reader, encodingName string) (text *bufio.Reader, head []byte, err error) {
	r, _, err = Unpack(r)
	if err = cmp.Or(CheckEncoding(encodingName), err); err != nil {
		return nil, nil, err
	}
	named, err := htmlindex.Get(encodingName)
	if err != nil {
		named = encoding.Nop
	}
	chain := transform.Chain(unicode.BOMOverride(named.NewDecoder()), encoding.UTF8Validator, &lineEnds{})
	return withHead(explained{transform.NewReader(r, chain), func(err error) error {
		if errors.Is(err, encoding.ErrInvalidUTF8) {
			return ErrEncoding
		}
		return err
	}})
}

func withHead(r io.Reader) (*bufio.Reader, []byte, error) {
	buffered := bufio.NewReaderSize(r, headSize)
	head, err := buffered.Peek(headSize)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return buffered, head, err
}

// explained rewords a reader's errors for the user.
type explained struct {
	io.Reader
	explain func(error) error
}

func (e explained) Read(p []byte) (int, error) {
	n, err := e.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = e.explain(err)
	}
	return n, err
}

// lineEnds turns "\r\n" and "\r" into "\n".
type lineEnds struct{ previous byte }

func (l *lineEnds) Reset() { l.previous = 0 }

func (l *lineEnds) Transform(dst, src []byte, _ bool) (written, read int, err error) {
	for ; read < len(src); l.previous, read = src[read], read+1 {
		switch {
		case written == len(dst):
			return written, read, transform.ErrShortDst
		case src[read] == '\r':
			dst[written], written = '\n', written+1
		case src[read] != '\n' || l.previous != '\r':
			dst[written], written = src[read], written+1
		}
	}
	return written, read, nil
}
