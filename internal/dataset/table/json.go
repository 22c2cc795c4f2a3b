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
	"unicode/utf8"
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

func readJSON(text *bufio.Reader, head string, options Options, yield sink) error {
	content := skipDecoration(head)
	if isJSONLines(content) {
		return readObjects(lineObjects(strictJSON(text)), options, yield)
	}
	above := head[:len(head)-len(content)]
	if _, err := text.Discard(len(above)); err != nil {
		return err
	}
	return readObjects(documentObjects(strictJSON(text), 1+strings.Count(above, "\n"), newShape(options.Columns)), options, yield)
}

// isJSONLines tells one object a line, where a bad line costs only itself, from a document.
func isJSONLines(content string) bool {
	first, rest, _ := strings.Cut(content, "\n")
	first = strings.TrimSpace(first)
	opensDocument := first[0] != '{' || strings.HasSuffix(first, "{") || strings.HasSuffix(first, "[")
	if strings.HasSuffix(first, "},") { // Either a whole object, or a list's first item.
		opensDocument = opensDocument || errors.Is(json.NewDecoder(strings.NewReader(first+"{")).Decode(new(any)), io.ErrUnexpectedEOF)
	}
	return !opensDocument && strings.HasPrefix(skipDecoration(rest), "{")
}

func lineObjects(text io.Reader) objectSequence {
	return func(yield func(object, error) bool) {
		lines, line := newLineScanner(text), 1
		for ; lines.Scan() && lines.Err() == nil; line++ {
			content := strings.TrimSpace(strings.TrimPrefix(lines.Text(), "\ufeff"))
			if !isDecoration(content) && !yield(parseObject(line, []byte(strings.TrimSuffix(content, ","))), nil) {
				return
			}
		}
		if err := scanError(lines, line); err != nil {
			yield(object{}, err)
		}
	}
}

func parseObject(line int, raw []byte) object {
	if !utf8.Valid(raw) {
		return object{line: line, err: errNotUTF8}
	}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	var value any
	if err := decoder.Decode(&value); err != nil {
		return object{line: line, err: fmt.Errorf("it is not valid JSON (%w); write one whole object a line", err)}
	}
	if decoder.InputOffset() < int64(len(raw)) {
		return object{line: line, err: errors.New("more follows its JSON value; write one object a line")}
	}
	members, ok := value.(map[string]any)
	if !ok {
		return object{line: line, err: errors.New(`it is not a JSON object; write each row as {"name": "value", ...}`)}
	}
	return newObject(line, members)
}
