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
	if err := names.accept(c.Options); err != nil {
		return err
	}
	least, most := allowedWidths(names, sample)
	records := newSplitter(text, delimiter)
	for next := range records.all {
		if !names.isData(next) {
			continue
		}
		if err := names.checkNotMoved(next); err != nil {
			return err
		}
		// Cells that have shifted would be imported as the wrong thing.
		if width := len(next.cells); next.err == nil && (width < least || width > most) {
			next.err = fmt.Errorf("the header has %d fields, but this row %d; give it every field, "+
				"and put text that holds %q or a line break in double quotes", least, width, delimiter)
		}
		if !yield(names.row(next)) {
			return nil
		}
	}
	return records.err()
}

// detectDelimiter returns the delimiter that gives the best header, and the first records it gives.
func (c catalog) detectDelimiter(head string) (delimiter byte, best header, sample []record) {
	candidates := []byte{noDelimiter, ',', '\t', ';', '|'}
	if c.Delimiter != 0 {
		candidates = []byte{c.Delimiter}
	}
	for i, candidate := range candidates {
		var records []record
		for next := range newSplitter(strings.NewReader(head), candidate).all {
			if !next.blank() {
				records = append(records, next)
			}
			if len(records) == headerSearchRows {
				break
			}
		}
		if names := c.findHeader(records); i == 0 || names.beats(best) || names.splits(best) {
			delimiter, best, sample = candidate, names, records
		}
	}
	return delimiter, best, sample
}

// splits says that h has found a delimiter in the same header, as in "question;;".
func (h header) splits(other header) bool {
	return h.line == other.line && len(other.cells) == 1 && len(h.cells) > 1 && !other.beats(h)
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
