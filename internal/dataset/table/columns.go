package table

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Column is a column that the caller wants.
type Column struct {
	// Names it may have in a file, best first. Case, spaces and punctuation do not count, and a
	// nested JSON key is named by its path, such as "answer.body". The first names it in messages.
	Names []string
	// NotBeside gives, for some of Names, the other names beside which it means something else.
	NotBeside map[string][]string
	// Chosen is the user's own name for it, if any. It replaces Names, and must be found.
	Chosen string
	// Flag is the flag that sets Chosen, such as "--answer-column", for messages.
	Flag     string
	Required bool
}

const absent = -1

// layout gives, for each wanted column, its position among the names of a header, or absent.
type layout []int

// match gives each name to one column at most: first to those that the user chose, then in order.
func match(columns []Column, header []string) layout {
	keys := make([]string, len(header))
	for i, name := range header {
		keys[i] = nameKey(name)
	}
	found := slices.Repeat(layout{absent}, len(columns))
	for i, column := range columns {
		if column.Chosen == "" {
			continue
		}
		if found[i] = slices.Index(header, column.Chosen); found[i] == absent {
			found[i] = slices.Index(keys, nameKey(column.Chosen))
		}
	}
	for i, column := range columns {
		for _, name := range column.Names {
			if column.Chosen != "" || found[i] != absent {
				break
			}
			if slices.ContainsFunc(column.NotBeside[name], func(other string) bool { return slices.Contains(keys, nameKey(other)) }) {
				continue
			}
			if position := indexOfKey(header, keys, nameKey(name)); !slices.Contains(found, position) {
				found[i] = position
			}
		}
	}
	return found
}

// indexOfKey takes a database's own "_id" only where there is no "id".
func indexOfKey(header, keys []string, key string) int {
	for position := range keys {
		if keys[position] == key && !isInternal(header[position]) {
			return position
		}
	}
	return slices.Index(keys, key)
}

func isInternal(name string) bool { return strings.HasPrefix(strings.TrimSpace(name), "_") }

func nameKey(name string) string {
	key := strings.Map(func(char rune) rune {
		if unicode.IsLetter(char) || unicode.IsDigit(char) {
			return unicode.ToLower(char)
		}
		return -1
	}, norm.NFC.String(name))
	switch name = strings.TrimSpace(name); {
	case key == "":
		return name // Such as "#".
	case strings.HasSuffix(name, "#"):
		return key + "number" // "Question #" is not the question.
	}
	return key
}

func (l layout) count() int {
	count := 0
	for _, position := range l {
		if position != absent {
			count++
		}
	}
	return count
}

// check returns an error if a column is missing that must be there.
func (l layout) check(columns []Column, header []string) error {
	return l.checkWith(columns, header, "put a header above the rows that names it %q")
}

// checkWith takes the format's own way to give a column its usual name.
func (l layout) checkWith(columns []Column, header []string, advice string) error {
	for i, column := range columns {
		switch {
		case l[i] != absent:
		case column.Chosen != "":
			return fmt.Errorf("%s names %q, but the columns are %s", column.Flag, column.Chosen, quoteAll(header))
		case column.Required:
			fix := fmt.Sprintf(advice, column.Names[0])
			if column.Flag != "" {
				fix = "name it with " + column.Flag + ", or " + fix
			}
			return fmt.Errorf("no %s column among %s; %s", column.Names[0], quoteAll(header), fix)
		}
	}
	return nil
}

// describe says which column was taken for what, so that a wrong choice shows at once.
func (l layout) describe(columns []Column, header []string) string {
	var parts, unused []string
	for i, position := range l {
		if position != absent {
			parts = append(parts, fmt.Sprintf("%s from %q", columns[i].Names[0], strings.TrimSpace(header[position])))
		}
	}
	for position, name := range header {
		if !slices.Contains(l, position) && !isBlank(name) {
			unused = append(unused, name)
		}
	}
	description := "reading " + strings.Join(parts, ", ")
	if len(unused) > 0 {
		description += "; ignoring " + quoteAll(unused)
	}
	return description
}

func quoteAll(names []string) string {
	const most = 20
	var quoted []string
	for _, name := range names[:min(len(names), most)] {
		quoted = append(quoted, fmt.Sprintf("%.40q", strings.TrimSpace(name)))
	}
	if len(names) > most {
		quoted = append(quoted, fmt.Sprintf("and %d more", len(names)-most))
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }
