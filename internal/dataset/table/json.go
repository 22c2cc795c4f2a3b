package table

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"match2/internal/dataset/textfile"
)

const jsonAdvice = "JSON has no comments, trailing commas or NaN"

func (r *reader) readJSONLines(text *bufio.Reader, yield sink) error {
	for line, more := 1, true; more; line++ {
		content, err := readLine(text)
		if more = err == nil; !more && !errors.Is(err, io.EOF) {
			return err
		}
		if content = strings.TrimSpace(content); content == "" {
			continue
		}
		if value, err := parseValue(content); err == nil {
			more = r.emit(newObject(line, value), Row{}, yield) && more
		} else if !yield(Row{}, &RowError{line, err}) {
			break
		}
	}
	return nil
}

func parseValue(text string) (value any, err error) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if err = decoder.Decode(&value); err == nil && decoder.InputOffset() < int64(len(text)) {
		err = errors.New("more follows the first value")
	}
	if err != nil {
		err = fmt.Errorf("it is not valid JSON (%w); write one object a line (%s)", err, jsonAdvice)
	}
	return value, err
}

// document reads JSON documents, which may follow each other.
type document struct {
	*json.Decoder
	unread bytes.Buffer // The text from offset to where the decoder has read.
	offset int64
	line   int // At offset.
	spill  textfile.Spill
}

// spilled is an item of a list in an object, after the first SampleRows. It waits on disk, as only the object's end
// shows all that it says of its items.
type spilled func() any

var errStopped = errors.New("the consumer stopped")

func (r *reader) readJSON(text io.Reader, yield sink) error {
	d := &document{line: 1}
	d.Decoder = json.NewDecoder(io.TeeReader(text, &d.unread))
	d.UseNumber()
	emit := func(line int, value any, _ []byte) error {
		if r.emit(newObject(line, value), Row{}, yield) {
			return nil
		}
		return errStopped
	}
	for {
		token, err := d.Token()
		d.advance()
		switch line := d.line; {
		case errors.Is(err, io.EOF):
			return nil
		case token == json.Delim('['):
			err = d.readList(emit, nil)
		case err == nil:
			token, err = d.readValue(token, 0)
			if err = cmp.Or(err, d.spill.Flush()); err == nil {
				err = emit(line, token, nil)
			}
		}
		switch _, isSyntax := errors.AsType[*json.SyntaxError](err); {
		case errors.Is(err, errStopped):
			return nil
		case isSyntax || err == io.EOF || err == io.ErrUnexpectedEOF: //nolint:errorlint // Wrapped ones are gzip's.
			return fmt.Errorf("line %d: the JSON is malformed or cut short from here on (%w); fix it, "+
				"or export it again (%s)", d.line, err, jsonAdvice)
		case err != nil:
			return err
		}
	}
}

// advance returns the token or value that was read last, and the line where it starts.
func (d *document) advance() (line int, text []byte) {
	text = d.unread.Next(int(d.InputOffset() - d.offset))
	d.line, d.offset = d.line+bytes.Count(text, []byte("\n")), d.InputOffset()
	text = bytes.TrimLeft(text, ", \t\n")
	return d.line - bytes.Count(text, []byte("\n")), text
}

// readList reads from just after "[" to just after "]". While textOnly says so, it checks items without building them.
func (d *document) readList(each func(line int, item any, text []byte) error, textOnly func() bool) error {
	for d.advance(); d.More(); {
		var item any
		if textOnly != nil && textOnly() {
			item = new(json.RawMessage)
		}
		if err := d.Decode(&item); err != nil {
			return err
		}
		line, text := d.advance()
		if err := each(line, item, text); err != nil {
			return err
		}
	}
	_, err := d.Token()
	return err
}

// readValue reads the rest of the value that starts with the token.
func (d *document) readValue(token json.Token, depth int) (value any, err error) {
	switch {
	case depth > 10*maxDepth:
		return nil, fmt.Errorf("line %d: the JSON is nested too deeply", d.line)
	case token == json.Delim('['):
		items := []any{}
		spills := func() bool { return len(items) >= SampleRows && isObject(items[0]) }
		err = d.readList(func(line int, item any, text []byte) error {
			if item = withLine(item, line); spills() {
				where := d.spill.Add(string(text))
				item = spilled(func() any {
					text, _ := d.spill.Get(where) // If that fails, the item is reported as no object.
					item, _ := parseValue(text)
					return withLine(item, line)
				})
			}
			items = append(items, item)
			return nil
		}, spills)
		return items, err
	case token != json.Delim('{'):
		return token, nil
	}
	members := map[string]any{}
	for key, err := d.Token(); key != json.Delim('}'); key, err = d.Token() {
		if err == nil {
			token, err = d.Token()
		}
		if err == nil {
			members[fmt.Sprint(key)], err = d.readValue(token, depth+1)
		}
		if err != nil {
			return nil, err
		}
	}
	return members, nil
}

func withLine(item any, line int) any {
	if members, is := item.(map[string]any); is {
		members[lineKey] = line
	}
	return item
}
