package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

var (
	utf16LE = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	utf16BE = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)

	// UTF-32 comes first, as its little-endian mark begins with UTF-16's.
	byteOrderMarks = []struct {
		mark     string
		encoding encoding.Encoding
	}{
		{"\xff\xfe\x00\x00", utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)},
		{"\x00\x00\xfe\xff", utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)},
		{"\xff\xfe", utf16LE},
		{"\xfe\xff", utf16BE},
		{"\xef\xbb\xbf", encoding.Nop},
	}
)

// CheckEncoding returns an error unless Decode knows the name. The empty name means "detect".
func CheckEncoding(name string) error {
	_, err := encodingNamed(name)
	return err
}

func encodingNamed(name string) (encoding.Encoding, error) {
	if name == "" {
		return encoding.Nop, nil
	}
	named, err := htmlindex.Get(name)
	if err != nil {
		return nil, fmt.Errorf("unknown encoding %q; use a name such as utf-8, utf-16le, windows-1251 or shift_jis", name)
	}
	if named == unicode.UTF8 {
		return encoding.Nop, nil // Its decoder would hide stray bytes.
	}
	return named, nil
}

func toUTF8(r *bufio.Reader, name string, onGuess func(string)) (io.Reader, error) {
	named, err := encodingNamed(name)
	if err != nil {
		return nil, err
	}
	head, err := Head(r)
	if err != nil {
		return nil, err
	}
	for _, known := range byteOrderMarks {
		if bytes.HasPrefix(head, []byte(known.mark)) {
			_, err := r.Discard(len(known.mark))
			return known.encoding.NewDecoder().Reader(r), err
		}
	}
	if name != "" {
		return named.NewDecoder().Reader(r), nil
	}
	if wide := unmarkedUTF16(head); wide != nil {
		return wide.NewDecoder().Reader(r), nil
	}
	return &guessingReader{source: r, onGuess: onGuess}, nil
}

// unmarkedUTF16 knows UTF-16 by the zero halves of the ASCII characters that begin any table.
func unmarkedUTF16(head []byte) encoding.Encoding {
	head = head[:min(len(head), 64)]
	var zeros [2]int
	for i, char := range head {
		if char == 0 {
			zeros[i%2]++
		}
	}
	switch enough := len(head) / 4; {
	case zeros[1] > enough && zeros[0] < enough:
		return utf16LE
	case zeros[0] > enough && zeros[1] < enough:
		return utf16BE
	}
	return nil
}

// guessingReader passes ASCII through, and chooses an encoding at the first other byte, however far
// into the file that is.
type guessingReader struct {
	source  *bufio.Reader
	onGuess func(string)
	chosen  io.Reader
}

func (g *guessingReader) Read(p []byte) (int, error) {
	if g.chosen != nil {
		return g.chosen.Read(p)
	}
	next, err := g.source.Peek(min(len(p), HeadSize))
	if err != nil && !errors.Is(err, io.EOF) {
		return 0, err
	}
	switch ascii := slices.IndexFunc(next, func(char byte) bool { return char >= utf8.RuneSelf }); {
	case ascii < 0:
		return g.source.Read(p[:min(len(p), max(len(next), 1))])
	case ascii > 0:
		return g.source.Read(p[:ascii])
	}
	if err := g.choose(); err != nil {
		return 0, err
	}
	return g.chosen.Read(p)
}

func (g *guessingReader) choose() error {
	head, err := Head(g.source)
	if err != nil {
		return err
	}
	var multibyte, stray, clustered int
	for i, run := 0, 0; i < len(head); {
		char, size := utf8.DecodeRune(head[i:])
		i += size
		if char < utf8.RuneSelf {
			run = 0
			continue
		}
		if run += size; run > 2 {
			clustered++
		}
		if size > 1 {
			multibyte++
		} else {
			stray++
		}
	}
	switch {
	case stray <= multibyte:
		g.chosen = g.source
	case clustered*5 > stray+multibyte: // Western text has few accents in a row; other scripts have little else.
		return errors.New("the text is neither UTF-8 nor Western European; name its encoding with --encoding " +
			"(such as windows-1251, gbk or shift_jis), or save it as UTF-8")
	case multibyte*10 > stray: // Mixed: keep the UTF-8 rows right, and let the others be reported.
		g.chosen = g.source
	default:
		g.chosen = charmap.Windows1252.NewDecoder().Reader(g.source)
		if g.onGuess != nil {
			g.onGuess("not UTF-8, so read as Windows-1252; if accents look wrong, pass --encoding")
		}
	}
	return nil
}
