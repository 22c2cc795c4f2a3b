package table

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"

	"golang.org/x/text/transform"
)

var (
	// jsonStart is not that of a table under a title such as "[Export]". It allows for a comment, which the parser
	// then reports.
	jsonStart = regexp.MustCompile(`^(\s*//.*)*\s*(\{|\[\s*([\[{"\]]|$))`)
	// jsonLines is one object a line, where a bad line costs only itself.
	jsonLines = regexp.MustCompile(`^\s*\{.*[^{\[,\s][ \t]*\n\s*\{`)
)

func lineObjects(text io.Reader) objectSequence {
	return func(yield func(object, error) bool) {
		lines, line := newLineScanner(withoutNaN(text)), 1
		for ; lines.Scan() && lines.Err() == nil; line++ {
			content := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff")))
			if len(content) == 0 {
				continue
			}
			value, err := parseValue(content)
			next := newObject(line, value)
			if err != nil {
				next = object{line: line, err: fmt.Errorf("it is not valid JSON (%w); write one object a line", err)}
			}
			if !yield(next, nil) {
				return
			}
		}
		if err := scanError(lines, line); err != nil {
			yield(object{}, err)
		}
	}
}

func parseValue(raw []byte) (value any, err error) {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	if err = decoder.Decode(&value); err == nil && decoder.InputOffset() < int64(len(raw)) {
		err = errors.New("more follows the first value")
	}
	return value, err
}

// withoutNaN puts null for what Python writes for a missing value, though JSON has no such words.
func withoutNaN(text io.Reader) io.Reader { return transform.NewReader(text, &nanFilter{}) }

var notNumbers = [][]byte{[]byte("NaN"), []byte("Infinity"), []byte("-Infinity")}

type nanFilter struct {
	transform.NopResetter
	inString, escaped bool
}

func (f *nanFilter) Transform(dst, src []byte, atEOF bool) (written, read int, _ error) {
	for ; read < len(src); read, written = read+1, written+1 {
		if len(dst)-written < len("null") {
			return written, read, transform.ErrShortDst
		}
		char := src[read]
		dst[written] = char
		switch {
		case char == '\n': // No string holds one, so a broken line does not spoil the next.
			f.inString, f.escaped = false, false
		case f.inString:
			f.inString, f.escaped = f.escaped || char != '"', !f.escaped && char == '\\'
		case char == '"':
			f.inString = true
		case char == 'N' || char == 'I' || char == '-':
			if len(src)-read < len("-Infinity") && !atEOF {
				return written, read, transform.ErrShortSrc
			}
			for _, word := range notNumbers {
				if bytes.HasPrefix(src[read:], word) {
					written, read = written+copy(dst[written:], "null")-1, read+len(word)-1
				}
			}
		}
	}
	return written, read, nil
}
