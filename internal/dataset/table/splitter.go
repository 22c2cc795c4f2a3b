package table

import (
	"bufio"
	"errors"
	"io"
	"strings"
)

var errQuote = errors.New(`a double quote is unclosed or out of place; put the whole field in quotes, ` +
	`and write each quote inside it twice`)

// splitter cuts delimited text into records. encoding/csv will not do: strict, it refuses the bare
// quotes of ordinary TSV; lazy, it lets one stray quote silently swallow the rows below. This one
// reports that line, and starts again at the next.
type splitter struct {
	lines     *bufio.Scanner
	delimiter string
	ahead     []string // Lines read but not consumed; the current record starts at the first.
	consumed  int
	unended   bool // The text has ended, and not with a line break.
}

func newSplitter(text io.Reader, delimiter byte) *splitter {
	s := &splitter{lines: newLineScanner(text), delimiter: string(delimiter)}
	s.lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		length, line, err := bufio.ScanLines(data, atEOF)
		s.unended = s.unended || length > 0 && data[length-1] != '\n'
		return length, line, err
	})
	return s
}

func (s *splitter) all(yield func(record, error) bool) {
	for s.has(0) {
		cells, last, err := s.split()
		if s.lines.Err() != nil && last == len(s.ahead)-1 {
			break // The record may be cut short.
		}
		next := record{line: s.consumed + 1, cells: cells, err: err, unended: s.unended && last == len(s.ahead)-1}
		s.ahead, s.consumed = s.ahead[last+1:], s.consumed+last+1
		if !next.blank() && !yield(next, nil) {
			return
		}
	}
	if err := scanError(s.lines, s.consumed+len(s.ahead)+1); err != nil {
		yield(record{}, err)
	}
}

// has reads on until s.ahead[line] exists, if it can.
func (s *splitter) has(line int) bool {
	for len(s.ahead) <= line && s.lines.Scan() {
		s.ahead = append(s.ahead, strings.TrimPrefix(s.lines.Text(), "\ufeff"))
	}
	return line < len(s.ahead)
}

// split returns the cells of the current record, and the index of its last line.
func (s *splitter) split() (cells []string, line int, err error) {
	rest := s.ahead[0]
	for more := true; more; {
		var cell string
		if inside, opens := strings.CutPrefix(strings.TrimLeft(rest, " "), `"`); opens {
			if text, after, last, ok := s.quoted(inside, line); ok {
				cells, line = append(cells, text), last
				rest, more = strings.CutPrefix(after, s.delimiter)
				continue
			}
			if cell, _, _ = strings.Cut(rest, s.delimiter); !s.startsWithQuotation(cell) {
				return nil, line, errQuote
			}
		}
		cell, rest, more = strings.Cut(rest, s.delimiter)
		cells = append(cells, cell)
	}
	return cells, line, nil
}

// quoted reads a field from just after its opening quote. It is ok if the field closes properly.
func (s *splitter) quoted(rest string, line int) (text, after string, last int, ok bool) {
	var field strings.Builder
	for field.Len() < maxRowBytes {
		before, behind, found := strings.Cut(rest, `"`)
		field.WriteString(before)
		switch {
		case !found && !s.has(line+1):
			return "", "", 0, false
		case !found:
			line++
			field.WriteByte('\n')
			rest = s.ahead[line]
		case strings.HasPrefix(behind, `"`):
			field.WriteByte('"')
			rest = behind[1:]
		default:
			after = strings.TrimLeft(behind, " ")
			return field.String(), after, line, after == "" || strings.HasPrefix(after, s.delimiter)
		}
	}
	return "", "", 0, false
}

// startsWithQuotation knows unquoted text such as: "make" is not found.
func (s *splitter) startsWithQuotation(cell string) bool {
	wrapped := strings.HasSuffix(strings.TrimSpace(cell), `"`) && s.delimiter != "\t"
	return strings.Count(cell, `"`)%2 == 0 && !wrapped && !strings.Contains(cell, `\"`)
}
