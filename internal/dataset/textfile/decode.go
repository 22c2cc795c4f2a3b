package textfile

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrEncoding is wrapped by the error of a text that is not UTF-8, and whose encoding was not named.
var ErrEncoding = errors.New("the text is not UTF-8; save it as UTF-8, or name its encoding with --encoding " +
	"(such as windows-1252 for Western Europe, windows-1250, windows-1251, shift_jis or utf-16le)")

// CheckEncoding returns an error unless Decode knows the name.
func CheckEncoding(name string) error {
	if _, err := htmlindex.Get(name); err != nil && name != "" {
		return fmt.Errorf("unknown encoding %q; use a name such as utf-8, utf-16le, windows-1251 or shift_jis", name)
	}
	return nil
}

// Decode is Unpack that returns UTF-8 with "\n" line ends. A byte-order mark decides the encoding, else its name does.
// With neither, the text must be UTF-8, or Western text as Excel on Windows saves it.
func Decode(r io.Reader, encodingName string) (text *bufio.Reader, head []byte, err error) {
	r, head, err = Unpack(r)
	if err = cmp.Or(CheckEncoding(encodingName), err); err != nil {
		return nil, nil, err
	}
	named, err := htmlindex.Get(encodingName)
	if err != nil && isCodePage(head) {
		r, named = westernOnly{r}, charmap.Windows1252
	} else if err != nil {
		named = encoding.Nop
	}
	chain := transform.Chain(unicode.BOMOverride(named.NewDecoder()), encoding.UTF8Validator, &lineEnds{})
	return withHead(decoded{transform.NewReader(r, chain)})
}

// isCodePage allows for a head that ends inside a character.
func isCodePage(head []byte) bool {
	head, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), head)
	return !utf8.Valid(bytes.TrimRightFunc(head, func(char rune) bool { return char >= utf8.RuneSelf }))
}

// misread matches what other code pages look like as Windows-1252: characters that the larger Western languages
// lack, a run of accents, and accents where those languages never have them.
var misread = regexp.MustCompile(`(?i)[^\x00-\x7f\xa0àáâãäåçèéêëìíîïñòóôõöœùúûüß€£¢©®™°§²½±×·•«»‘’„“”´–—…¡¿ºªµ]|` +
	`[¡-ÿ]{3}|[ìùº]\pL|\pL[£¿¡]|[èê][aiou]|[ãâ][€\xa0-\xbf]|ã[b-df-nprt-z]|õ[^e]|œ[^ui]`)

// westernOnly refuses a text that may be in another code page, as the bytes of one are valid in most others.
type westernOnly struct{ io.Reader }

func (w westernOnly) Read(p []byte) (int, error) {
	n, err := w.Reader.Read(p)
	if text, _ := charmap.Windows1252.NewDecoder().Bytes(p[:n]); misread.Match(text) { // Every byte decodes.
		return 0, ErrEncoding
	}
	return n, err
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
