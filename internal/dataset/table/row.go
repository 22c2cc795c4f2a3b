package table

import (
	"slices"
	"strconv"
	"strings"

	"match2/internal/dataset/textfile"
)

// Row is a record of any format. An object is flattened like a row of CSV: {"a": [{"b": 1}, {"b": 2}]} has "a.b" twice.
// Its Heading is the file's header, or its own keys.
type Row struct {
	*Heading
	Line int // Where the row starts, from 1; in a workbook, its row number.
	// Unended is true of a last row whose end nothing marks, so that it may be cut short.
	Unended     bool
	keys, cells []string         // Only an object has keys.
	lists       map[string][]any // An object's lists of objects, by their paths.
}

// Field is a value with the file's name for it.
type Field struct{ Name, Text string }

// matched gives an object the heading of its own keys, in the file's format.
func (h *Heading) matched(row Row) Row {
	if row.cells = trimmed(row.cells); row.Heading == nil {
		row.Heading = remember(h.headings, "\x00"+strings.Join(row.keys, "\x00"), func() *Heading {
			return h.match(row.keys, h.Format)
		})
	}
	return row
}

// NewRow makes a row with the same wanted columns.
func (h *Heading) NewRow(fields []Field) (row Row) {
	for _, field := range fields {
		row.keys, row.cells = append(row.keys, field.Name), append(row.cells, field.Text)
	}
	return h.matched(row)
}

// Text returns a value as it was written, less surrounding space: 007 and 1e5 stay so. It is empty
// for a missing or null value, and the first that is not empty of several.
func (r Row) Text(key string) string { return r.Field(key).Text }

// Field is Text with its name. It tries each key in turn.
func (r Row) Field(keys ...string) Field {
	for _, key := range keys {
		for _, position := range r.layout[key] {
			if r.cells[position] != "" {
				return Field{r.names[position], r.cells[position]}
			}
		}
	}
	return Field{}
}

// Fields returns all of a column's values, the empty ones too.
func (r Row) Fields(key string) []Field {
	fields := make([]Field, 0, len(r.layout[key]))
	for _, position := range r.layout[key] {
		fields = append(fields, Field{r.names[position], r.cells[position]})
	}
	return fields
}

// List returns the values that are not empty: the items of a JSON list, or the cells of several columns.
// They are those of the first key that has any.
func (r Row) List(keys ...string) (values []string) {
	for i := 0; i < len(keys) && values == nil; i++ {
		for _, position := range r.layout[keys[i]] {
			if r.cells[position] != "" {
				values = append(values, r.cells[position])
			}
		}
	}
	return values
}

// Items returns the objects of the list with that name, as rows with the same wanted columns.
func (r Row) Items(name string) (items []Row) {
	for _, value := range r.lists[strings.TrimSuffix(name, ListMark)] {
		items = append(items, r.matched(newObject(r.Line, value).Row))
	}
	return items
}

// trimmed also removes the NULs, which SetAside puts between cells.
func trimmed(cells []string) []string {
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(strings.ReplaceAll(cell, "\x00", ""))
	}
	return cells
}

// SetAside keeps a row in a temporary file, without its lists.
func (t *Table) SetAside(row Row) textfile.Span {
	place := []string{strconv.Itoa(row.Line), strconv.FormatBool(row.Unended)}
	return t.aside.Add(strings.Join(slices.Concat(place, row.cells, row.names[:len(row.keys)]), "\x00"))
}

// Fetch returns a row that was set aside.
func (t *Table) Fetch(where textfile.Span) (Row, error) {
	packed, err := t.aside.Get(where)
	if err != nil {
		return Row{}, err
	}
	parts := strings.Split(packed, "\x00")
	row := Row{Heading: t.header, Unended: parts[1] == "true", cells: parts[2:]}
	if row.Line, _ = strconv.Atoi(parts[0]); t.header == nil {
		row.keys, row.cells = row.cells[len(row.cells)/2:], row.cells[:len(row.cells)/2]
	}
	return t.matched(row), nil
}
