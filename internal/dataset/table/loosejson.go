package table

import (
	"bytes"
	"io"

	"golang.org/x/text/transform"
)

// lookAhead is how far looseJSON sees past a comma. It must fit in a transform.Reader's buffer.
const lookAhead = 1024

// notNumbers are what Python writes for a missing value, though JSON has no such words.
var notNumbers = [][]byte{[]byte("NaN"), []byte("Infinity"), []byte("-Infinity")}

// strictJSON turns NaN and Infinity into null, and drops a code fence and the comma before a closing bracket.
// Strings and line numbers stay as they are.
func strictJSON(text io.Reader) io.Reader { return transform.NewReader(text, &looseJSON{}) }

type looseJSON struct{ inString, escaped bool }

func (l *looseJSON) Reset() { *l = looseJSON{} }

func (l *looseJSON) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	for read < len(src) {
		if len(dst)-written < len("null") {
			return written, read, transform.ErrShortDst
		}
		rest := src[read:]
		replacement, length := rest[:1], 1
		switch char := rest[0]; {
		case char == '\n': // No string holds one, so a broken line does not spoil the next.
			l.Reset()
		case l.escaped:
			l.escaped = false
		case char == '"':
			l.inString = !l.inString
		case l.inString:
			l.escaped = char == '\\'
			if plain := bytes.IndexAny(rest[:min(len(rest), len(dst)-written)], "\"\\\n"); plain > 0 {
				replacement, length = rest[:plain], plain
			}
		case char == '`':
			replacement = nil
		case char == ',' || char == 'N' || char == 'I' || char == '-':
			if len(rest) < lookAhead && !atEOF {
				return written, read, transform.ErrShortSrc
			}
			replacement, length = fixJSON(rest)
		}
		written, read = written+copy(dst[written:], replacement), read+length
	}
	return written, read, nil
}

// fixJSON returns what stands for the first length bytes of text, which begins outside a string.
func fixJSON(text []byte) (replacement []byte, length int) {
	for _, word := range notNumbers {
		if bytes.HasPrefix(text, word) {
			return []byte("null"), len(word)
		}
	}
	next := bytes.TrimLeft(text[1:], " \t\n")
	if text[0] == ',' && len(next) > 0 && (next[0] == ']' || next[0] == '}') {
		return nil, 1
	}
	return text[:1], 1
}
