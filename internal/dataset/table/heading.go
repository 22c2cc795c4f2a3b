package table

import (
	"fmt"
	"slices"
	"strings"
)

// Heading says which of the names in a header, or of the keys in JSON, serve the wanted columns.
type Heading struct {
	*matcher
	names  []string
	layout [][]int // For each wanted column, its positions in names.
	line   int     // Of a header row, or 0.
}

// Format returns the index in Options.Formats of the file's format, or -1.
func (h *Heading) Format() int { return h.format }

// Has says whether the file has the column, filled or not.
func (h *Heading) Has(column int) bool { return len(h.layout[column]) > 0 }

// Names returns the file's name for each of a column's cells.
func (h *Heading) Names(column int) (names []string) {
	for _, position := range h.layout[column] {
		names = append(names, strings.TrimSpace(h.names[position]))
	}
	return names
}

// Name returns the first of Names, or "".
func (h *Heading) Name(column int) string {
	if !h.Has(column) {
		return ""
	}
	return strings.TrimSpace(h.names[h.layout[column][0]])
}

// Among says whether the file's column that serves one wanted column also serves another.
func (h *Heading) Among(column, other int) bool {
	return h.Has(column) && slices.Contains(h.layout[other], h.layout[column][0])
}

// count is the number of columns found, less the Extra ones.
func (h *Heading) count() int {
	count := 0
	for i, column := range h.columns {
		if h.Has(i) && !column.Extra {
			count++
		}
	}
	return count
}

// missing returns a Required column that the names lack, or -1.
func (h *Heading) missing() int {
	hasAll := func(set []int) bool { return !slices.ContainsFunc(set, func(other int) bool { return !h.Has(other) }) }
	for i, column := range h.columns {
		if column.Required && !h.Has(i) && !slices.ContainsFunc(column.Unless, hasAll) {
			return i
		}
	}
	return -1
}

// accept returns an error if a column is missing that must be there, and otherwise tells the caller what was found.
// The advice is the format's own way to give a column its usual name.
func (h *Heading) accept(options Options, advice string) error {
	for i, column := range h.columns {
		has := func(name string) bool {
			return slices.ContainsFunc(h.Names(i), func(found string) bool { return nameKey(found) == nameKey(name) })
		}
		parts := strings.Split(column.Chosen, ",")
		if column.Chosen != "" && !strings.EqualFold(column.Chosen, None) && !has(column.Chosen) &&
			slices.ContainsFunc(parts, func(part string) bool { return !has(part) }) {
			return fmt.Errorf("%s names %q, but the columns are %s", column.Flag, column.Chosen, quoteAll(h.shown()))
		}
	}
	if missing := h.missing(); missing >= 0 {
		column := h.columns[missing]
		fix := fmt.Sprintf(advice, column.Names[0])
		if column.Flag != "" {
			fix = "name it with " + column.Flag + ", or " + fix
		}
		return fmt.Errorf("no %s column among %s; %s", column.Names[0], quoteAll(h.shown()), fix)
	}
	if options.OnHeading != nil {
		options.OnHeading(h)
	} else {
		options.note(h.String())
	}
	return nil
}

func (h *Heading) shown() []string {
	return slices.DeleteFunc(slices.Clone(h.names), func(name string) bool {
		return strings.HasSuffix(name, listMark) || strings.HasPrefix(name, wrapperPrefix)
	})
}

// Use is what a column is read as.
type Use struct {
	As     string
	Column int
}

// Describe says which column was taken for what, so that a wrong choice shows at once.
// The advice follows the columns that are not used.
func (h *Heading) Describe(uses []Use, advice string) string {
	var parts []string
	unused := slices.DeleteFunc(h.shown(), isBlank)
	for _, use := range uses {
		var quoted []string
		for _, name := range slices.Compact(h.Names(use.Column)) {
			name, isList := strings.CutSuffix(name, listMark)
			quoted = append(quoted, fmt.Sprintf("%q", strings.TrimSuffix(name, richMark)))
			unused = slices.DeleteFunc(unused, func(other string) bool {
				return strings.TrimSpace(other) == name || isList && strings.HasPrefix(other, name+".")
			})
		}
		if quoted != nil {
			parts = append(parts, use.As+" from "+strings.Join(slices.Compact(quoted), " and "))
		}
	}
	description := "reading " + strings.Join(parts, ", ")
	if len(unused) > 0 {
		description += "; ignoring " + quoteAll(slices.Compact(unused)) + advice
	}
	if h.line > 1 {
		description += fmt.Sprintf("; the header is on line %d", h.line)
	}
	return description
}

// String describes every column that is not Extra, by its first name.
func (h *Heading) String() string {
	var uses []Use
	for i, column := range h.columns {
		if !column.Extra {
			uses = append(uses, Use{column.Names[0], i})
		}
	}
	return h.Describe(uses, "")
}

func quoteAll(names []string) string {
	const most, ends = 20, 40
	var quoted []string
	for _, name := range names[:min(len(names), most)] {
		// Nested keys differ at their ends.
		if chars := []rune(name); len(chars) > 2*ends {
			name = string(chars[:ends]) + "…" + string(chars[len(chars)-ends:])
		}
		quoted = append(quoted, fmt.Sprintf("%q", strings.TrimSpace(name)))
	}
	if len(names) > most {
		quoted = append(quoted, fmt.Sprintf("and %d more", len(names)-most))
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}
