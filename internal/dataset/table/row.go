package table

import (
	"encoding/binary"
	"slices"
	"strings"
	"unicode/utf8"
)

// Row holds the values of the wanted columns, by their index in Options.Columns.
type Row struct {
	Line int // Where the row starts, from 1; in a workbook, its row number.
	// Items are the objects of the best list that a column with Items names. That column's Text is the list's path.
	Items  []Row
	values [][]string
}

// Text returns a value as it was written, less surrounding space: 007 and 1e5 stay so. It is empty
// for a missing or null value, and the first that is not empty of several.
func (r Row) Text(column int) string {
	for _, value := range r.values[column] {
		if value != "" {
			return value
		}
	}
	return ""
}

// List returns the values that are not empty: the items of a JSON list, or the cells of several columns.
func (r Row) List(column int) []string {
	if !slices.Contains(r.values[column], "") {
		return r.values[column]
	}
	return slices.DeleteFunc(slices.Clone(r.values[column]), isBlank)
}

// Cells is List with the empty values in their places.
func (r Row) Cells(column int) []string { return r.values[column] }

// newRow trims the values in place.
func newRow(line int, values [][]string) (Row, error) {
	for _, items := range values {
		for i, item := range items {
			if !utf8.ValidString(item) {
				return Row{}, &RowError{line, errNotUTF8}
			}
			items[i] = strings.TrimSpace(item)
		}
	}
	return Row{Line: line, values: values}, nil
}

// Pack returns the row as one string, to be set aside in a temporary file.
func (r Row) Pack() string { return string(r.appendTo(nil)) }

func (r Row) appendTo(packed []byte) []byte {
	number := func(n int) { packed = binary.AppendUvarint(packed, uint64(n)) }
	number(r.Line)
	number(len(r.values))
	for _, items := range r.values {
		number(len(items))
		for _, item := range items {
			number(len(item))
			packed = append(packed, item...)
		}
	}
	number(len(r.Items))
	for _, item := range r.Items {
		packed = item.appendTo(packed)
	}
	return packed
}

// Unpack reads what Pack returned.
func Unpack(packed string) Row { return unpack(&packed) }

func unpack(rest *string) Row {
	number := func() int {
		n, size := binary.Uvarint([]byte((*rest)[:min(len(*rest), binary.MaxVarintLen64)]))
		*rest = (*rest)[size:]
		return int(n)
	}
	row := Row{Line: number()}
	row.values = make([][]string, number())
	for column := range row.values {
		for range number() {
			length := number()
			row.values[column], *rest = append(row.values[column], (*rest)[:length]), (*rest)[length:]
		}
	}
	for range number() {
		row.Items = append(row.Items, unpack(rest))
	}
	return row
}
