package table

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
)

// LateMark is in the name of a section's value that came after some of the section's rows were yielded without it.
const LateMark = "…"

var errStopped = errors.New("the consumer stopped")

// document streams the objects of JSON documents, which may follow each other.
type document struct {
	catalog
	decoder *json.Decoder
	yield   func(object, error) bool
	unread  bytes.Buffer // The text from offset to where the decoder has read.
	offset  int64
	line    int // At offset.
	parts   int // Of long lists, emitted so far.
}

func (c catalog) documentObjects(text io.Reader) objectSequence {
	return func(yield func(object, error) bool) {
		d := &document{catalog: c, yield: yield, line: 1}
		d.decoder = json.NewDecoder(io.TeeReader(withoutNaN(text), &d.unread))
		d.decoder.UseNumber()
		var err error
		for err == nil && d.decoder.More() {
			err = d.readTop()
		}
		if err == nil {
			if _, err = d.decoder.Token(); errors.Is(err, io.EOF) {
				return
			}
		}
		_, isSyntax := errors.AsType[*json.SyntaxError](err)
		if isSyntax || err == io.EOF || err == io.ErrUnexpectedEOF { //nolint:errorlint // Wrapped ones are gzip's.
			err = fmt.Errorf("line %d: the JSON is malformed or cut short from here on (%w); fix it, "+
				"or export it again",
				d.currentLine(), err)
		}
		if !errors.Is(err, errStopped) {
			yield(object{}, err)
		}
	}
}

func (d *document) currentLine() int {
	d.line += bytes.Count(d.unread.Next(int(d.decoder.InputOffset()-d.offset)), []byte("\n"))
	d.offset = d.decoder.InputOffset()
	return d.line
}

func (d *document) emit(line int, value any) error {
	if !d.yield(newObject(line, value), nil) {
		return errStopped
	}
	return nil
}

func (d *document) readTop() error {
	token, err := d.decoder.Token()
	switch line := d.currentLine(); {
	case err != nil:
		return err
	case token == json.Delim('['):
		return d.readList(d.emit)
	case token == json.Delim('{'):
		members, err := d.readMembers(0, true)
		if err != nil {
			return err
		}
		return d.emit(line, members)
	default:
		return fmt.Errorf("line %d: expected a JSON list or object", line)
	}
}

// readList reads from just after "[" to just after "]".
func (d *document) readList(each func(line int, item any) error) error {
	for d.decoder.More() {
		var raw json.RawMessage
		if err := d.decoder.Decode(&raw); err != nil {
			return err
		}
		item, _ := parseValue(raw) // The decoder has checked it.
		line := d.currentLine() - bytes.Count(raw, []byte("\n"))
		if members, is := item.(map[string]any); is {
			members[lineKey] = line
		}
		if err := each(line, item); err != nil {
			return err
		}
	}
	_, err := d.decoder.Token()
	return err
}

// readMembers reads from just after "{" to just after "}".
func (d *document) readMembers(depth int, mayWrap bool) (map[string]any, error) {
	members, partsBefore := map[string]any{}, d.parts
	for d.decoder.More() {
		token, err := d.decoder.Token()
		if err != nil {
			return nil, err
		}
		key := fmt.Sprint(token)
		if d.parts > partsBefore {
			key = LateMark + key
		}
		mayHoldRows := mayWrap && !details.MatchString(Letters(key))
		switch members[key], err = d.decoder.Token(); {
		case depth > 10*maxDepth:
			err = fmt.Errorf("line %d: the JSON is nested too deeply", d.currentLine())
		case members[key] == json.Delim('{'):
			members[key], err = d.readMembers(depth+1, mayHoldRows)
		case members[key] == json.Delim('['):
			err = d.readMemberList(members, key, mayHoldRows)
		}
		if err != nil {
			return nil, err
		}
	}
	_, err := d.decoder.Token()
	return members, err
}

// readMemberList holds only the end of a long list of rows. It emits the rest in parts, each in a copy of its wrapper.
func (d *document) readMemberList(members map[string]any, key string, mayHoldRows bool) error {
	items, streaming := []any{}, false
	defer func() { members[key] = items }()
	return d.readList(func(line int, item any) error {
		if items = append(items, item); len(items) != SampleRows+1 || !mayHoldRows {
			return nil
		}
		part := maps.Clone(members)
		maps.DeleteFunc(part, func(_ string, value any) bool { return holdsObjects(value) })
		if part[key] = items[:SampleRows]; !streaming {
			if _, streaming = d.rowsIn(newObject(line, part), 0); !streaming {
				return nil
			}
		}
		items, d.parts = []any{item}, d.parts+1
		return d.emit(line, part)
	})
}
