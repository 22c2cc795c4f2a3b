package table

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
)

var jsonStart = regexp.MustCompile(`^(\{|\[\s*([\[{"\]]|$))`)

// looksLikeJSON is false for a table under a title such as "[Export]".
func looksLikeJSON(content string) bool { return jsonStart.MatchString(content) }

// skipDecoration drops the blank lines, comments and code fence above the content.
func skipDecoration(text string) string {
	for text != "" {
		line, rest, _ := strings.Cut(text, "\n")
		if !isDecoration(line) {
			break
		}
		text = rest
	}
	return strings.TrimLeft(text, " \t")
}

func isDecoration(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || strings.HasPrefix(line, "//") || strings.HasPrefix(line, "#") || isCodeFence(line)
}

func (c catalog) jsonObjects(text *bufio.Reader, head string) objectSequence {
	content := skipDecoration(head)
	above := head[:len(head)-len(content)]
	_, _ = text.Discard(len(above)) // It has been read.
	line := 1 + strings.Count(above, "\n")
	if isJSONLines(content) {
		return lineObjects(strictJSON(text), line)
	}
	return c.documentObjects(strictJSON(text), line)
}

// isJSONLines tells one object a line, where a bad line costs only itself, from a document.
func isJSONLines(content string) bool {
	first, rest, _ := strings.Cut(content, "\n")
	first = strings.TrimSpace(first)
	opensDocument := first[0] != '{' || strings.HasSuffix(first, "{") || strings.HasSuffix(first, "[")
	if strings.HasSuffix(first, "},") { // Either a whole object, or a list's first item.
		_, err := parseValue([]byte(first + "{"))
		opensDocument = opensDocument || errors.Is(err, io.ErrUnexpectedEOF)
	}
	return !opensDocument && strings.HasPrefix(skipDecoration(rest), "{")
}

func lineObjects(text io.Reader, line int) objectSequence {
	return func(yield func(object, error) bool) {
		lines := newLineScanner(text)
		for ; lines.Scan() && lines.Err() == nil; line++ {
			content := strings.TrimSpace(strings.TrimPrefix(lines.Text(), "\ufeff"))
			if isDecoration(content) {
				continue
			}
			value, err := parseValue([]byte(strings.TrimSuffix(content, ",")))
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
