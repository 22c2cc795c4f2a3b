package table

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"
)

// headerSearchRows is how many rows that are not blank may hold the header, under a title or notes.
const headerSearchRows = 50

// record is a row of a delimited file or a sheet, before its cells have a meaning.
type record struct {
	line    int
	cells   []string
	err     error // Why it has no cells.
	unended bool  // No line break follows it.
}

func (r record) filled() int {
	count := 0
	for _, cell := range r.cells {
		if !isBlank(cell) {
			count++
		}
	}
	return count
}

func (r record) blank() bool { return r.err == nil && r.filled() == 0 }

// header is the record that names the columns.
type header struct {
	record
	heading *Heading
}

// recordSequence yields the records that are not blank. An error ends it.
type recordSequence = iter.Seq2[record, error]

// findHeader returns the record that names most of the columns (of equals, the first of the fullest), and the records
// that it looked at.
func (c catalog) findHeader(records recordSequence) (best header, sample []record, _ error) {
	best.heading = c.heading(nil, 0)
	for candidate, err := range records {
		if err != nil || len(sample) == headerSearchRows {
			return best, sample, err
		}
		sample = append(sample, candidate)
		if next := (header{candidate, c.heading(candidate.cells, candidate.line)}); next.beats(best) {
			best = next
		}
	}
	return best, sample, nil
}

func (h header) beats(other header) bool {
	if h.heading.count() != other.heading.count() {
		return h.heading.count() > other.heading.count()
	}
	if h.heading.count() == 0 && other.filled() > 1 && h.line != other.line {
		// With no name known, show the user the first row of several cells, whichever delimiter finds it.
		return h.filled() > 1 && h.line < other.line
	}
	return h.filled() > other.filled()
}

// accept checks that the header is complete and unambiguous, and tells the user what it means.
func (h header) accept(options Options) error {
	for i, column := range options.Columns {
		if column.Extra || column.Repeats || !h.heading.Has(i) {
			continue
		}
		position := h.heading.layout[i][0]
		name := h.cells[position]
		for other, otherName := range h.cells {
			if other != position && sameName(name, otherName) && (column.Chosen != name || otherName == name) {
				return fmt.Errorf("line %d: columns %d and %d are both named %q; rename one",
					h.line, position+1, other+1, strings.TrimSpace(name))
			}
		}
	}
	return h.heading.accept(options, "put a header above the rows that names it %q")
}

// isData is false for the header, what is above it, its repeats in files that were joined, and the dashes that
// Markdown and database shells print under it.
func (h header) isData(r record) bool {
	isRule := r.line == h.line+1 && r.err == nil && strings.Trim(strings.Join(r.cells, ""), "-:+ ") == ""
	return r.line > h.line && !isRule && !slices.EqualFunc(r.cells, h.cells, sameName)
}

func sameName(a, b string) bool { return strings.EqualFold(strings.TrimSpace(a), strings.TrimSpace(b)) }

// checkNotMoved refuses a second header that has the columns elsewhere, as the rows below would be misread.
func (h header) checkNotMoved(r record) error {
	if h.heading.count() < 2 { // One name could be a value.
		return nil
	}
	moved := false
	for i, column := range h.heading.columns {
		if column.Extra || !h.heading.Has(i) {
			continue
		}
		position := h.heading.layout[i][0]
		found := slices.IndexFunc(r.cells, func(cell string) bool { return sameName(cell, h.cells[position]) })
		if found < 0 {
			return nil
		}
		moved = moved || found != position
	}
	if moved {
		return fmt.Errorf("line %d is a second header, with the columns in other places; split the file there", r.line)
	}
	return nil
}

// readRecords yields the records under the header as rows.
func (c catalog) readRecords(h header, records recordSequence, yield sink, checkWidth func(int) error) error {
	if err := h.accept(c.Options); err != nil {
		return err
	}
	for next, err := range records {
		if err == nil && !h.isData(next) {
			continue
		}
		if err = cmp.Or(err, h.checkNotMoved(next)); err != nil {
			return err
		}
		row := Row{Heading: h.heading, Line: next.line, Unended: next.unended, cells: make([]string, len(h.cells))}
		copy(row.cells, trimmed(next.cells))
		if err = cmp.Or(next.err, checkWidth(len(next.cells))); err != nil {
			row, err = Row{}, &RowError{next.line, err}
		}
		if !yield(row, err) {
			break
		}
	}
	return nil
}
