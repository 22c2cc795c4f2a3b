package table

import (
	"fmt"
	"io"
	"slices"
	"strings"
)

// noDelimiter splits nothing, as no line holds it: a one-column file may have bare commas.
const noDelimiter = '\n'

func (c catalog) readDelimited(text io.Reader, head string, yield sink) error {
	delimiter, names, sample := c.detectDelimiter(head)
	least, most := allowedWidths(names, sample)
	return c.readRecords(names, newSplitter(text, delimiter).all, yield, func(width int) error {
		if width >= least && width <= most {
			return nil
		}
		// Cells that have shifted would be imported as the wrong thing.
		return fmt.Errorf("the header has %d fields, but this row %d; give it every field, "+
			"and put text that holds %q or a line break in double quotes", least, width, delimiter)
	})
}

// detectDelimiter returns the delimiter that gives the best header, and the first records it gives.
func (c catalog) detectDelimiter(head string) (delimiter byte, best header, sample []record) {
	candidates := []byte{noDelimiter, ',', '\t', ';', '|'}
	if c.Delimiter != 0 {
		candidates = []byte{c.Delimiter}
	}
	for i, candidate := range candidates {
		names, records, _ := c.findHeader(newSplitter(strings.NewReader(head), candidate).all) // It is in memory.
		// A header such as "question;;" has no more names with its delimiter than without.
		splits := names.line == best.line && len(best.cells) == 1 && len(names.cells) > 1 && !best.beats(names)
		if i == 0 || names.beats(best) || splits {
			delimiter, best, sample = candidate, names, records
		}
	}
	return delimiter, best, sample
}

// allowedWidths tolerates a delimiter at the end of the header, or at the end of every row.
func allowedWidths(names header, sample []record) (least, most int) {
	least, most = len(names.cells), len(names.cells)
	for least > 0 && isBlank(names.cells[least-1]) {
		least--
	}
	rows := slices.DeleteFunc(sample, func(r record) bool { return !names.isData(r) || r.err != nil })
	lacksExtra := func(r record) bool { return len(r.cells) != most+1 || !isBlank(r.cells[most]) }
	if len(rows) > 1 && !slices.ContainsFunc(rows, lacksExtra) {
		most++
	}
	return least, most
}
