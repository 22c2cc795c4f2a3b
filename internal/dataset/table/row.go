package table

import (
	"slices"
	"strconv"
	"strings"
)

// Row holds the values of the wanted columns, by their index in Options.Columns.
// Its Heading is the file's header, or the keys of its own JSON object.
type Row struct {
	*Heading
	Line int // Where the row starts, from 1; in a workbook, its row number.
	// Unended is true of a last row whose end nothing marks, so that it may be cut short.
	Unended bool
	cells   []string
	lists   map[string][]any
}

// Text returns a value as it was written, less surrounding space: 007 and 1e5 stay so. It is empty
// for a missing or null value, and the first that is not empty of several.
func (r Row) Text(column int) string { return r.Field(column).Text }

// Field is a value with the file's name for it.
type Field struct{ Name, Text string }

// Field is Text with its name.
func (r Row) Field(column int) Field {
	for _, position := range r.layout[column] {
		if r.cells[position] != "" {
			return Field{strings.TrimSpace(r.names[position]), r.cells[position]}
		}
	}
	return Field{}
}

// Fields returns all of a column's values, the empty ones too.
func (r Row) Fields(column int) []Field {
	fields := make([]Field, 0, len(r.layout[column]))
	for _, position := range r.layout[column] {
		fields = append(fields, Field{strings.TrimSpace(r.names[position]), r.cells[position]})
	}
	return fields
}

// List returns the values that are not empty: the items of a JSON list, or the cells of several columns.
func (r Row) List(column int) (values []string) {
	for _, position := range r.layout[column] {
		if r.cells[position] != "" {
			values = append(values, r.cells[position])
		}
	}
	return values
}

// Lists returns the paths of the lists that a column with Lists has found, the best first.
func (r Row) Lists(column int) []string {
	paths := r.Names(column)
	for i := range paths {
		paths[i] = strings.TrimSuffix(paths[i], listMark)
	}
	return slices.Compact(paths)
}

// Items returns the objects of a list, as rows with the same wanted columns.
func (r Row) Items(path string) (items []Row) {
	for _, value := range r.lists[path] {
		if item := newObject(r.Line, value); item.err == nil {
			items = append(items, r.row(item))
		}
	}
	return items
}

// trimmed also removes the NULs, which Pack puts between cells.
func trimmed(cells []string) []string {
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(strings.ReplaceAll(cell, "\x00", ""))
	}
	return cells
}

// Pack returns a row of this file as one string, to be set aside in a temporary file. Its lists are left out.
func (h *Heading) Pack(r Row) string {
	parts := append([]string{strconv.Itoa(r.Line), strconv.FormatBool(r.Unended)}, r.cells...)
	if r.Heading != h {
		parts = append(parts, trimmed(slices.Clone(r.names))...)
	}
	return strings.Join(parts, "\x00")
}

// Unpack reads what Pack returned.
func (h *Heading) Unpack(packed string) Row {
	parts := strings.Split(packed, "\x00")
	row := Row{Heading: h, Unended: parts[1] == "true", cells: parts[2:]}
	if row.Line, _ = strconv.Atoi(parts[0]); h.line == 0 {
		count := len(row.cells) / 2
		row.Heading, row.cells = h.matchKeys(row.cells[count:]), row.cells[:count]
	}
	return row
}
