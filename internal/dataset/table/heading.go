package table

import (
	"fmt"
	"slices"
	"strings"
)

// Heading says which of a file's columns serve the wanted ones. That of a JSON file grows when a key first appears late.
type Heading struct {
	columns []Column
	names   []string
	layout  layout
	line    int // Of a header row, or 0.
}

func newHeading(columns []Column, names []string, line int) *Heading {
	return &Heading{columns, names, match(columns, names), line}
}

// Has says whether the file has the column, filled or not.
func (h *Heading) Has(column int) bool { return len(h.layout[column]) > 0 }

// Names returns the file's names for a column.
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

// check returns an error if a column is missing that must be there. The advice is the format's own
// way to give a column its usual name.
func (h *Heading) check(advice string) error {
	for i, column := range h.columns {
		switch {
		case h.Has(i):
		case column.Chosen != "" && !column.isOff():
			return fmt.Errorf("%s names %q, but the columns are %s", column.Flag, column.Chosen, quoteAll(h.shown()))
		case column.isMissed(h.Has):
			fix := fmt.Sprintf(advice, column.Names[0])
			if column.Flag != "" {
				fix = "name it with " + column.Flag + ", or " + fix
			}
			return fmt.Errorf("no %s column among %s; %s", column.Names[0], quoteAll(h.shown()), fix)
		}
	}
	return nil
}

func (c Column) isOff() bool { return strings.EqualFold(c.Chosen, None) }

// isMissed says whether a file cannot do without the column, given the others that it has.
func (c Column) isMissed(has func(column int) bool) bool {
	lacks := func(column int) bool { return !has(column) }
	return c.Required && !slices.ContainsFunc(c.Unless, func(set []int) bool { return !slices.ContainsFunc(set, lacks) })
}

func (h *Heading) shown() []string {
	return slices.DeleteFunc(slices.Clone(h.names), func(name string) bool { return strings.HasSuffix(name, listMark) })
}

// Use is what a column is read as.
type Use struct {
	As     string
	Column int
}

// Describe says which column was taken for what, so that a wrong choice shows at once.
func (h *Heading) Describe(uses []Use) string {
	var parts, used, lists []string
	for _, use := range uses {
		var quoted []string
		for _, name := range slices.Compact(h.Names(use.Column)) {
			used = append(used, name)
			if list, isList := strings.CutSuffix(name, listMark); isList {
				name, lists = list, append(lists, list+".")
			}
			quoted = append(quoted, fmt.Sprintf("%q", name))
		}
		if quoted != nil {
			parts = append(parts, use.As+" from "+strings.Join(quoted, " and "))
		}
	}
	unused := slices.DeleteFunc(h.shown(), func(name string) bool {
		return isBlank(name) || slices.Contains(used, strings.TrimSpace(name)) ||
			slices.ContainsFunc(lists, func(list string) bool { return strings.HasPrefix(name+".", list) })
	})
	description := "reading " + strings.Join(parts, ", ")
	if len(unused) > 0 {
		description += "; ignoring " + quoteAll(slices.Compact(unused))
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
	return h.Describe(uses)
}

func (h *Heading) announce(options Options) {
	if options.OnHeading != nil {
		options.OnHeading(h)
	} else {
		options.note(h.String())
	}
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
