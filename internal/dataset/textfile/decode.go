package textfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrEncoding is wrapped by the error of a text that is not UTF-8, and whose encoding was not named.
var ErrEncoding = errors.New("the text is not UTF-8; save it as UTF-8, or name its encoding with --encoding " +
	"(such as windows-1252 for Western Europe and America, windows-1250, windows-1251, shift_jis or utf-16le)")

// CheckEncoding returns an error unless Decode knows the name.
func CheckEncoding(name string) error {
	if _, err := htmlindex.Get(name); err != nil && name != "" {
		return fmt.Errorf("unknown encoding %q; use a name such as utf-8, utf-16le, windows-1251 or shift_jis", name)
	}
	return nil
}

// Decode returns r as UTF-8 with "\n" line ends. A byte-order mark decides the encoding, else its name does.
// With neither, the text must be UTF-8: the bytes of one code page are also valid in most others.
func Decode(r io.Reader, encodingName string) (*bufio.Reader, error) {
	named, err := htmlindex.Get(encodingName)
	if err != nil {
		named = encoding.Nop
	}
	chain := transform.Chain(unicode.BOMOverride(named.NewDecoder()), encoding.UTF8Validator, &lineEnds{})
	return bufio.NewReaderSize(decoded{transform.NewReader(r, chain)}, HeadSize), CheckEncoding(encodingName)
}

type decoded struct{ io.Reader }

func (d decoded) Read(p []byte) (int, error) {
	n, err := d.Reader.Read(p)
	if errors.Is(err, encoding.ErrInvalidUTF8) {
		err = ErrEncoding
	}
	return n, err
}

// lineEnds turns "\r\n" and "\r" into "\n".
type lineEnds struct{ afterReturn bool }

func (l *lineEnds) Reset() { l.afterReturn = false }

func (l *lineEnds) Transform(dst, src []byte, _ bool) (written, read int, err error) {
	for ; read < len(src); read++ {
		if written == len(dst) {
			return written, read, transform.ErrShortDst
		}
		char, afterReturn := src[read], l.afterReturn
		l.afterReturn = char == '\r'
		if char == '\n' && afterReturn {
			continue
		}
		if char == '\r' {
			char = '\n'
		}
		dst[written] = char
		written++
	}
	return written, read, nil
}
