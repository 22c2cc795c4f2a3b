package table

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
)

var errStopped = errors.New("the consumer stopped")

// documentObjects streams the rows of a JSON document: a list of objects, an object that wraps such
// a list, or objects one after another.
func documentObjects(text io.Reader, firstLine int, shape *shape) objectSequence {
	return func(yield func(object, error) bool) {
		lines := &lineCounter{source: text, line: firstLine}
		doc := document{json.NewDecoder(lines), lines, shape, yield}
		err := doc.read()
		if _, syntax := errors.AsType[*json.SyntaxError](err); syntax || lines.ended && isEOF(err) {
			err = fmt.Errorf("line %d: the JSON is malformed or cut short from here on (%w); mend it, or export it again",
				doc.line(), err)
		}
		if err != nil && !errors.Is(err, errStopped) {
			yield(object{}, err)
		}
	}
}

func isEOF(err error) bool { return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) }

type document struct {
	decoder *json.Decoder
	lines   *lineCounter
	shape   *shape
	yield   func(object, error) bool
}

func (d document) line() int { return d.lines.lineAt(d.decoder.InputOffset()) }

func (d document) read() error {
	for {
		if d.peek() == '`' { // The end of a code fence.
			return nil
		}
		token, err := d.decoder.Token()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
		case token == json.Delim('['):
			err = d.readList(d.emit)
		case token == json.Delim('{'):
			err = d.readTopObject()
		default:
			err = fmt.Errorf("line %d: expected a JSON list or object", d.line())
		}
		if err != nil {
			return err
		}
	}
}

// peek returns the next character that is not space or a colon, if the decoder has read that far.
func (d document) peek() byte {
	d.decoder.More()
	rest := bytes.TrimLeft(d.lines.from(d.decoder.InputOffset()), ": \t\n")
	for len(rest) == 0 && d.lines.readAhead() {
		rest = bytes.TrimLeft(d.lines.from(d.decoder.InputOffset()), ": \t\n")
	}
	if len(rest) == 0 {
		return 0
	}
	return rest[0]
}

func (d document) emit(line int, raw []byte) error {
	if !d.yield(parseObject(line, raw), nil) {
		return errStopped
	}
	return nil
}

// readList reads from just after "[" to just after "]".
func (d document) readList(each func(line int, raw []byte) error) error {
	for d.decoder.More() {
		var raw json.RawMessage
		if err := d.decoder.Decode(&raw); err != nil {
			return err
		}
		if err := each(d.line()-bytes.Count(raw, []byte("\n")), raw); err != nil {
			return err
		}
	}
	_, err := d.decoder.Token()
	return err
}

// readTopObject reads an object that is a row itself, unless it turns out to hold a list of rows.
func (d document) readTopObject() error {
	line := d.line()
	members, wraps, err := d.readMembers(0)
	if err != nil || wraps {
		return err
	}
	raw, err := json.Marshal(members)
	if err != nil {
		return err
	}
	// A last object that is no row is a wrapper: the user must be shown its items' keys, to choose from.
	if items := longestList(members); len(items) > 0 && !d.holdsRows(raw) && d.peek() == 0 {
		for _, item := range items {
			if err := d.emit(line, item); err != nil {
				return err
			}
		}
		return nil
	}
	return d.emit(line, raw)
}

// longestList returns the longest list of objects among what readMembers kept.
func longestList(members map[string]any) (longest []json.RawMessage) {
	for _, key := range slices.Sorted(maps.Keys(members)) {
		items, _ := members[key].([]json.RawMessage)
		if envelope, ok := members[key].(map[string]any); ok {
			items = longestList(envelope)
		}
		if len(items) > len(longest) && items[0][0] == '{' && !isDetail(nameKey(key)) {
			longest = items
		}
	}
	return longest
}

// envelopes are the objects in which APIs put their list, as in {"data": {"items": [...]}}.
var envelopes = []string{"data", "payload", "response", "result", "results", "topiclist"}

const maxEnvelopes = 3

// readMembers reads from just after "{" to just after "}", and emits the rows that it finds wrapped.
func (d document) readMembers(depth int) (members map[string]any, wraps bool, err error) {
	members = map[string]any{}
	for d.decoder.More() {
		token, err := d.decoder.Token()
		if err != nil {
			return nil, false, err
		}
		key, wereRows := fmt.Sprint(token), false
		switch next := d.peek(); {
		case next == '[':
			members[key], wereRows, err = d.readMemberList(nameKey(key), members)
		case next == '{' && depth < maxEnvelopes && slices.Contains(envelopes, nameKey(key)):
			if _, err = d.decoder.Token(); err == nil {
				members[key], wereRows, err = d.readMembers(depth + 1)
			}
		default:
			var raw json.RawMessage
			err = d.decoder.Decode(&raw)
			members[key] = raw
		}
		if err != nil {
			return nil, false, err
		}
		wraps = wraps || wereRows
	}
	_, err = d.decoder.Token()
	return members, wraps, err
}

// readMemberList emits a list's items if one of the first is a row, and otherwise returns them.
func (d document) readMemberList(key string, before map[string]any) (items []json.RawMessage, wereRows bool, err error) {
	if _, err := d.decoder.Token(); err != nil {
		return nil, false, err
	}
	// "answers" lists a row's values, but "questions" lists the rows.
	column := d.shape.profile(newObject(0, map[string]any{key: nil}))
	mayBeRows := (column.columns == 0 || column.isRow) && !isDetail(key)
	// "messages" may be the rows, or the posts of one. They are posts under an id and a title, or if they are few and have no titles.
	mayBePosts := d.shape.namesItems(key)
	if mayBePosts && d.shape.profile(newObject(0, before)).columns > 1 {
		mayBeRows = false
	}
	var lines []int
	sawRow := false
	err = d.readList(func(line int, raw []byte) error {
		items, lines = append(items, raw), append(lines, line)
		if !wereRows && mayBeRows && len(items) <= keySearchRows {
			item := d.shape.profile(parseObject(0, raw))
			sawRow = sawRow || item.isRow
			wereRows = sawRow && (!mayBePosts || item.titled || item.decisive || item.links || len(items) == keySearchRows)
		}
		for ; wereRows && len(items) > 0; items, lines = items[1:], lines[1:] {
			if err := d.emit(lines[0], items[0]); err != nil {
				return err
			}
		}
		return nil
	})
	if items == nil {
		items = []json.RawMessage{} // An empty list, and not null.
	}
	return items, wereRows, err
}

// holdsRows says whether an object is a row, or has rows somewhere inside.
func (d document) holdsRows(raw []byte) bool {
	whole := parseObject(0, raw)
	return d.shape.profile(whole).isRow || d.shape.rowsIn(whole, 0) != nil
}

// lineCounter keeps the bytes between the decoder's position and its read-ahead, to give their lines.
type lineCounter struct {
	source io.Reader
	ended  bool
	err    error
	window []byte // The text from offset on.
	offset int64
	line   int // At offset.
	unread int // How much of the window's end Read has yet to hand out.
}

func (l *lineCounter) Read(p []byte) (int, error) {
	if l.unread == 0 && !l.readAhead() {
		return 0, l.err
	}
	n := copy(p, l.window[len(l.window)-l.unread:])
	l.unread -= n
	return n, nil
}

func (l *lineCounter) readAhead() bool {
	var chunk [4096]byte
	for l.err == nil {
		var n int
		n, l.err = l.source.Read(chunk[:])
		l.ended = errors.Is(l.err, io.EOF)
		if n > 0 {
			l.window, l.unread = append(l.window, chunk[:n]...), l.unread+n
			return true
		}
	}
	return false
}

func (l *lineCounter) from(offset int64) []byte { return l.window[offset-l.offset:] }

// lineAt forgets the text before offset, so offsets must not decrease.
func (l *lineCounter) lineAt(offset int64) int {
	l.line += bytes.Count(l.window[:offset-l.offset], []byte("\n"))
	l.window, l.offset = l.from(offset), offset
	return l.line
}
