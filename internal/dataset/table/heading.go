package table

import (
	"fmt"
	"slices"
	"strings"
)

// Heading says which of the names in a header, or of the keys in an object, serve the wanted columns.
type Heading struct {
	*reader
	Format int // Its index in Options.Formats, or -1.
	names  []string
	layout map[string][]int // For each wanted column, its positions in names.
	line   int              // Of a header row, or 0.
	sheet  string           // In a workbook of several.

	weight, toWrap int // What weigh returned, or 0.
}

// Has says whether the file has one of the columns, filled or not.
func (h *Heading) Has(keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return h.layout[key] != nil })
}

// Names returns the file's name for each of a column's cells.
func (h *Heading) Names(key string) (names []string) {
	for _, position := range h.layout[key] {
		names = append(names, h.names[position])
	}
	return names
}

// Name returns the first of Names, or "".
func (h *Heading) Name(key string) string { return append(h.Names(key), "")[0] }

// Among says whether the file's column that serves one wanted column also serves another.
func (h *Heading) Among(key, other string) bool {
	return h.Has(key) && slices.Contains(h.layout[other], h.layout[key][0])
}

// found returns the wanted columns that the file has, less the Extra ones.
func (h *Heading) found() (columns []*Column) {
	for i := range h.Columns {
		if column := &h.Columns[i]; !column.Extra && h.Has(column.Key) {
			columns = append(columns, column)
		}
	}
	return columns
}

// missing returns a Required column that the names lack, or nil.
func (h *Heading) missing() *Column {
	hasAll := func(keys []string) bool { return !slices.ContainsFunc(keys, func(k string) bool { return !h.Has(k) }) }
	for i := range h.Columns {
		if c := &h.Columns[i]; c.Required && !h.Has(c.Key) && !slices.ContainsFunc(c.Unless, hasAll) {
			return c
		}
	}
	return nil
}

// check refuses a heading that lacks a column, or is ambiguous.
func (h *Heading) check() error {
	for _, column := range h.Columns {
		lacks := func(name string) bool {
			return !slices.ContainsFunc(h.Names(column.Key), func(has string) bool { return h.key(has) == h.key(name) })
		}
		if column.Chosen != "" && !strings.EqualFold(column.Chosen, None) && lacks(column.Chosen) &&
			slices.ContainsFunc(strings.Split(column.Chosen, ","), lacks) {
			return fmt.Errorf("%s names %q, but the columns are %s", column.Flag, column.Chosen, quoteAll(h.shown()))
		}
		if at := h.layout[column.Key]; len(at) > 1 && !column.Extra && !column.Repeats && h.line > 0 &&
			SameName(h.names[at[0]], h.names[at[1]]) {
			return fmt.Errorf("line %d: columns %d and %d are both named %q; rename one", h.line, at[0]+1, at[1]+1,
				h.names[at[0]])
		}
	}
	column := h.missing()
	if column == nil {
		return nil
	} else if len(h.names) == 0 {
		return errEmpty
	}
	fix := "put a header above the rows that names it %q"
	if h.line == 0 {
		fix = `write an object for each row, with the key %q (in pandas, orient="records")`
	}
	if column.Flag != "" {
		fix = "name it with " + column.Flag + ", or " + fix
	}
	return fmt.Errorf("no %s column among %s; "+fix, column.Key, quoteAll(h.shown()), strings.Fields(column.Names)[0])
}

func (h *Heading) shown() []string {
	return slices.DeleteFunc(slices.Clone(h.names), func(name string) bool {
		return name == "" || strings.HasSuffix(name, ListMark) || strings.HasPrefix(name, WrapperPrefix)
	})
}

// Describe says which column was taken for what, so that a wrong choice shows at once. Without keys it tells
// of all that are not Extra. The advice follows the columns that are not used.
func (h *Heading) Describe(advice string, keys ...string) string {
	if keys == nil {
		for _, column := range h.found() {
			keys = append(keys, column.Key)
		}
	}
	var parts []string
	unused := h.shown()
	for _, key := range keys {
		var quoted []string
		for _, name := range slices.Compact(h.Names(key)) {
			path, isList := strings.CutSuffix(name, ListMark)
			quoted = append(quoted, fmt.Sprintf("%q", strings.TrimSuffix(path, richMark)))
			unused = slices.DeleteFunc(unused, func(other string) bool {
				return other == path || isList && strings.HasPrefix(other, path+".")
			})
		}
		if quoted != nil {
			parts = append(parts, key+" from "+strings.Join(slices.Compact(quoted), " and "))
		}
	}
	description := "reading " + strings.Join(parts, ", ")
	if len(unused) > 0 {
		description += "; ignoring " + quoteAll(slices.Compact(unused)) + advice
	}
	if h.sheet != "" {
		description += fmt.Sprintf("; the sheet is %q", h.sheet)
	}
	if h.line > 1 {
		description += fmt.Sprintf("; the header is on line %d", h.line)
	}
	return description
}

func quoteAll(names []string) string {
	const most, ends = 20, 40
	var quoted []string
	for _, name := range names[:min(len(names), most)] {
		if chars := []rune(name); len(chars) > 2*ends { // Nested keys differ at their ends.
			name = string(chars[:ends]) + "…" + string(chars[len(chars)-ends:])
		}
		quoted = append(quoted, fmt.Sprintf("%q", name))
	}
	if len(names) > most {
		quoted = append(quoted, fmt.Sprintf("and %d more", len(names)-most))
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}
