package table

import (
	"fmt"
	"iter"
	"slices"
	"strings"
)

// headerSearchRows is how many rows that are not blank may hold the header, under a title or notes.
const headerSearchRows = 50

// records are the rows of a delimited file or a sheet, before their cells have a meaning. None is blank.
type records = iter.Seq2[Row, error]

func filled(cells []string) (count int) {
	for _, cell := range cells {
		if strings.TrimSpace(cell) != "" {
			count++
		}
	}
	return count
}

// findHeader returns the record that names most of the columns (of equals, the first of the fullest), and the records
// that it looked at.
func (r *reader) findHeader(all records) (best *Heading, sample []Row) {
	best = r.match(nil, noFormat)
	for record := range all { //nolint:errcheck // An error comes again when the rows are read.
		candidate := *r.heading(record.cells)
		if candidate.line = record.Line; candidate.beats(best) {
			best = &candidate
		}
		if sample = append(sample, record); len(sample) == headerSearchRows {
			break
		}
	}
	return best, sample
}

func (h *Heading) beats(other *Heading) bool {
	switch found, otherFound := len(h.found()), len(other.found()); {
	case found != otherFound:
		return found > otherFound
	case found == 0 && filled(other.names) > 1 && h.line != other.line:
		// With no name known, show the user the first row of several cells, whichever delimiter finds it.
		return filled(h.names) > 1 && h.line < other.line
	}
	return filled(h.names) > filled(other.names)
}

// isData is false for the header, what is above it, its repeats in files that were joined, and the dashes that
// Markdown and database shells print under it.
func (h *Heading) isData(record Row) bool {
	isRule := record.Line == h.line+1 && record.cells != nil &&
		strings.Trim(strings.Join(record.cells, ""), "-:+ ") == ""
	return record.Line > h.line && !isRule && !slices.EqualFunc(trimmed(record.cells), h.names, strings.EqualFold)
}

// isMoved knows a second header that has the columns elsewhere, under which the rows would be misread.
func (h *Heading) isMoved(record Row, columns []*Column) (moved bool) {
	for _, column := range columns {
		position := h.layout[column.Key][0]
		found := slices.IndexFunc(record.cells, func(c string) bool { return strings.EqualFold(c, h.names[position]) })
		if found < 0 {
			return false
		}
		moved = moved || found != position
	}
	return moved && len(columns) > 1 // One name could be a value.
}

// readRecords yields the records under the header as rows.
func (r *reader) readRecords(all records, yield sink, checkWidth func(int) error) error {
	columns := r.header.found()
	for record, err := range all {
		switch {
		case err != nil && !IsRowError(err):
			return err
		case !r.header.isData(record):
			continue
		case r.header.isMoved(record, columns):
			return fmt.Errorf("line %d is a second header, with the columns in other places; split the file there",
				record.Line)
		}
		if widthErr := checkWidth(len(record.cells)); err == nil && widthErr != nil {
			err = &RowError{record.Line, widthErr}
		}
		row := Row{Heading: r.header, Line: record.Line, Unended: record.Unended}
		row.cells = make([]string, len(row.names))
		if copy(row.cells, record.cells); !yield(row, err) {
			break
		}
	}
	return nil
}
