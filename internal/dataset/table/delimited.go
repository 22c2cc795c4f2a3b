package table

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

func (r *reader) readDelimited(text *bufio.Reader, head string, yield sink) error {
	// No line holds a line break, so that one splits nothing: a one-column file may have bare commas.
	delimiter, candidates := "", []string{"\n", ",", "\t", ";", "|"}
	if r.Delimiter != 0 {
		candidates = []string{string(r.Delimiter)}
	}
	var sample []Row
	for i, candidate := range candidates {
		start := &splitter{text: bufio.NewReader(strings.NewReader(head)), delimiter: candidate}
		header, records := r.findHeader(start.all)
		// A header such as "question;;" has no more names with its delimiter than without.
		splits := i > 0 && header.line == r.header.line && len(r.header.names) == 1 && len(header.names) > 1
		if i == 0 || header.beats(r.header) || splits && !r.header.beats(header) {
			delimiter, r.header, sample = candidate, header, records
		}
	}
	least, most := r.header.allowedWidths(sample)
	return r.readRecords((&splitter{text: text, delimiter: delimiter}).all, yield, func(width int) error {
		if width >= least && width <= most {
			return nil
		}
		// Cells that have shifted would be imported as the wrong thing.
		return fmt.Errorf("the header has %d fields, but this row %d; give it every field, "+
			"and put text that holds %q or a line break in double quotes", least, width, delimiter[0])
	})
}

// allowedWidths tolerates a delimiter at the end of the header, or at the end of every row.
func (h *Heading) allowedWidths(sample []Row) (least, most int) {
	least, most = len(h.names), len(h.names)
	for least > 0 && h.names[least-1] == "" {
		least--
	}
	rows := slices.DeleteFunc(sample, func(r Row) bool { return r.cells == nil || !h.isData(r) })
	lacksExtra := func(r Row) bool { return len(r.cells) != most+1 || r.cells[most] != "" }
	if len(rows) > 1 && !slices.ContainsFunc(rows, lacksExtra) {
		most++
	}
	return least, most
}

var errQuote = errors.New(`a double quote is unclosed or out of place; put the whole field in quotes, ` +
	`and write each quote inside it twice`)

// splitter cuts delimited text into records. encoding/csv will not do: strict, it refuses the bare
// quotes of ordinary TSV; lazy, it lets one stray quote silently swallow the rows below. This one
// reports that line, and starts again at the next.
type splitter struct {
	text      *bufio.Reader
	delimiter string
	ahead     []string // Lines read but not consumed; the current record starts at the first.
	err       error    // What ended the last of them, unless a line break did.
}

func (s *splitter) all(yield sink) {
	for line := 1; s.has(0); {
		cells, last := s.split()
		record := Row{Line: line, cells: cells, Unended: s.err != nil && last == len(s.ahead)-1}
		s.ahead, line = s.ahead[last+1:], line+last+1
		var err error
		if s.err != nil && !errors.Is(s.err, io.EOF) {
			err, s.ahead = s.err, nil
		} else if cells == nil {
			err = &RowError{record.Line, errQuote}
		}
		if (err != nil || filled(cells) > 0) && !yield(record, err) {
			return
		}
	}
}

// has reads on until s.ahead[line] exists, if it can.
func (s *splitter) has(line int) bool {
	for len(s.ahead) <= line && s.err == nil {
		text, err := readLine(s.text)
		s.ahead, s.err = append(s.ahead, text), err
	}
	return line < len(s.ahead)
}

// split returns the cells of the current record, or none if its quotes are wrong, and the index of its last line.
func (s *splitter) split() (cells []string, line int) {
	for rest, more := s.ahead[0], true; more; {
		cell, after, hasNext := strings.Cut(rest, s.delimiter)
		if inside, opens := strings.CutPrefix(strings.TrimLeft(rest, " "), `"`); opens {
			if text, behind, last, ok := s.quoted(inside, line); ok {
				cell, line = text, last
				after, hasNext = strings.CutPrefix(behind, s.delimiter)
			} else if !s.startsWithQuotation(cell) {
				return nil, line
			}
		}
		cells, rest, more = append(cells, cell), after, hasNext
	}
	return cells, line
}

// quoted reads a field from just after its opening quote. It is ok if the field closes properly.
func (s *splitter) quoted(rest string, line int) (text, after string, last int, ok bool) {
	var field strings.Builder
	for field.Len() < maxRowBytes && (strings.Contains(rest, `"`) || s.has(line+1)) {
		before, behind, found := strings.Cut(rest, `"`)
		switch field.WriteString(before); {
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
