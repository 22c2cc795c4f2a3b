package archive

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"match2/internal/dataset/table"
	"match2/internal/dataset/textfile"
)

const maxTagBytes = 32 << 20

// XML forbids these control characters, but real dumps hold some.
var controlReference = regexp.MustCompile(`(?i)&#x0*([0-8BCEF]|1[0-9A-F]|FFF[EF]);`)

// xmlRows calls add for each <row> of a dump's file. Each is parsed by itself, so that a damaged one
// costs no other; XML allows no "<" inside a tag, which makes the cuts safe.
func (r *reading) xmlRows(file io.Reader, name string, add func(*xmlRow)) error {
	text, _, err := textfile.Decode(file, r.options.Encoding)
	if err != nil {
		return err
	}
	tags := textfile.NewScanner(text, maxTagBytes)
	tags.Split(beforeEachTag)

	root := strings.ToLower(strings.TrimSuffix(name, ".xml"))
	line, opened, closed := 1, false, false
	for ; tags.Scan() && r.ctx.Err() == nil; line += bytes.Count(tags.Bytes(), []byte("\n")) {
		switch tag := tags.Bytes(); {
		case hasName(tag, root):
			opened, closed = true, bytes.Contains(tag, []byte("/>"))
		case hasName(tag, "/"+root):
			closed = true
		case opened && hasName(tag, "row"):
			row := parseRow(tag, line)
			if row.err == nil {
				add(row)
			}
			if row.err != nil {
				if err := r.skip(badRow(name, line, row.err)); err != nil {
					return err
				}
			}
		}
	}
	switch err := cmp.Or(r.ctx.Err(), tags.Err()); {
	case err != nil:
		return fmt.Errorf("%s: line %d: %w", name, line, err)
	case !opened:
		return fmt.Errorf("there is no <%s> element, so this is not the %s of a Stack Exchange dump; "+
			"other XML, such as Bugzilla's, is not read, so export CSV or JSON", root, name)
	case !closed: // Any question may lack its answer.
		return fmt.Errorf("%s ends before </%s>; download or unpack it again", name, root)
	}
	return nil
}

func badRow(file string, line int, err error) error {
	return fmt.Errorf("%s: %w", file, &table.RowError{Line: line, Err: err})
}

func beforeEachTag(data []byte, atEOF bool) (int, []byte, error) {
	if len(data) == 0 {
		return 0, nil, nil
	}
	if next := bytes.IndexByte(data[1:], '<'); next >= 0 {
		return next + 1, data[:next+1], nil
	}
	if atEOF {
		return len(data), data, nil
	}
	return 0, nil, nil
}

func hasName(tag []byte, name string) bool {
	end := 1 + len(name)
	return len(tag) > end && tag[0] == '<' && string(tag[1:end]) == name &&
		strings.ContainsRune(" \t\n/>", rune(tag[end]))
}

// xmlRow gives attributes by name, and remembers the first that was missing or malformed.
type xmlRow struct {
	line       int
	attributes []xml.Attr
	err        error
}

func parseRow(tag []byte, line int) *xmlRow {
	token, err := xml.NewDecoder(bytes.NewReader(tag)).RawToken()
	if err != nil {
		token, err = xml.NewDecoder(bytes.NewReader(controlReference.ReplaceAll(tag, nil))).RawToken()
	}
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		err = fmt.Errorf("the row is not valid XML (%s); fix or remove it", syntax.Msg)
	}
	element, _ := token.(xml.StartElement)
	return &xmlRow{line: line, attributes: element.Attr, err: err}
}

func (x *xmlRow) text(name string) string {
	for _, attribute := range x.attributes {
		if strings.EqualFold(attribute.Name.Local, name) {
			return strings.TrimSpace(attribute.Value)
		}
	}
	return ""
}

func (x *xmlRow) required(name string) string {
	value := x.text(name)
	if value == "" && x.err == nil {
		x.err = fmt.Errorf("the row has no %s; fix or remove it", name)
	}
	return value
}

func (x *xmlRow) number(name string) int64 {
	value := x.required(name)
	number, err := strconv.ParseInt(value, 10, 64)
	if err != nil && x.err == nil {
		x.err = fmt.Errorf("its %s is %.40q, not a whole number; fix or remove the row", name, value)
	}
	return number
}

func (x *xmlRow) optionalNumber(name string) int64 {
	if x.text(name) == "" {
		return 0
	}
	return x.number(name)
}
