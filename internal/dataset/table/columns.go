package table

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// None turns a column off when it is chosen, unless the file has a column of that name.
const None = "none"

// Column is a column that the caller wants.
type Column struct {
	// Names it may have in a file, best first. Case, spaces and punctuation do not count, and a
	// nested JSON key is named by its path, such as "answer.body". The first names it in messages.
	Names []string
	// Preferred are tried before Names.
	Preferred []Preference
	// Chosen is the user's own name for it, if any. It replaces Names, must be found, and may repeat in a header.
	Chosen string
	// Spans lets Chosen name several columns, with commas between.
	Spans bool
	// Flag is the flag that sets Chosen, such as "--answer-column", for messages.
	Flag     string
	Required bool
	// Unless lists sets of other columns, by index. A file that has all of one set may lack this Required column.
	Unless [][]int
	// Decisive marks a column that only a row has, and never a section that holds rows.
	Decisive bool

	// Extra gathers every column that has one of Names, even if it serves another purpose too. It
	// does not help to find the header.
	Extra bool
	// Numbered makes an Extra column pass over the digits in a name, as in "Comment 2".
	Numbered bool
	// Links marks an Extra column by which a row names another, so that a list which has it is one of rows.
	Links bool
	// Items makes an Extra column stand for a JSON list of objects, and are the columns of those. See Row.Items.
	Items []Column
}

// Preference is a name that has its meaning only in a file that also has one of Beside.
type Preference struct {
	Name   string
	Beside []string
}

const absent = -1

// layout gives, for each wanted column, its positions among the names of a header.
type layout [][]int

// match gives each name to one column at most, apart from Extra ones: first to those that the user chose, then in order.
func match(columns []Column, header []string) layout {
	names := indexNames(header)
	found, taken := make(layout, len(columns)), map[int]bool{}
	for i, column := range columns {
		if column.Chosen != "" {
			found[i] = names.chosen(column)
			for _, position := range found[i] {
				taken[position] = taken[position] || !column.Extra
			}
		}
	}
	for i, column := range columns {
		if column.Chosen != "" {
			continue
		}
		for _, key := range column.keys(func(key string) bool { return names.byKey[key] != nil }) {
			positions := names.byKey[key]
			if column.Numbered {
				positions = names.byLetters[key]
			}
			if column.Extra {
				found[i] = append(found[i], positions...)
			} else if len(positions) > 0 && !taken[positions[0]] {
				found[i], taken[positions[0]] = positions[:1], true
				break
			}
		}
	}
	return found
}

// keys returns the keys of the column's usual names, best first, in a file that has the given ones.
func (c Column) keys(has func(key string) bool) (keys []string) {
	for _, preference := range c.Preferred {
		if preference.holds(has) {
			keys = append(keys, nameKey(preference.Name))
		}
	}
	for _, name := range c.Names {
		if c.Items != nil {
			name += listMark
		}
		keys = append(keys, nameKey(name))
	}
	return keys
}

func (p Preference) holds(has func(key string) bool) bool {
	return has(nameKey(p.Name)) && slices.ContainsFunc(p.Beside, func(other string) bool { return has(nameKey(other)) })
}

// nameIndex finds the positions of a name in a header.
type nameIndex struct {
	header           []string
	byKey, byLetters map[string][]int
}

// indexNames puts a database's own "_id" after "id".
func indexNames(header []string) nameIndex {
	index := nameIndex{header, map[string][]int{}, map[string][]int{}}
	for _, internal := range []bool{false, true} {
		for position, name := range header {
			if isInternal(name) == internal {
				key := nameKey(name)
				letters := strings.Join(strings.FieldsFunc(key, unicode.IsDigit), "")
				index.byKey[key], index.byLetters[letters] = append(index.byKey[key], position), append(index.byLetters[letters], position)
			}
		}
	}
	return index
}

func (n nameIndex) chosen(column Column) (positions []int) {
	if column.Spans && strings.Contains(column.Chosen, ",") && !slices.Contains(n.header, column.Chosen) {
		for part := range strings.SplitSeq(column.Chosen, ",") {
			found := n.named(strings.TrimSpace(part))
			if len(found) == 0 {
				return n.named(column.Chosen)
			}
			positions = append(positions, found[0])
		}
		return positions
	}
	return n.named(column.Chosen)
}

// named prefers the columns that are spelt exactly so.
func (n nameIndex) named(name string) []int {
	alike := n.byKey[nameKey(name)]
	if exact := slices.DeleteFunc(slices.Clone(alike), func(position int) bool { return n.header[position] != name }); len(exact) > 0 {
		return exact
	}
	return slices.DeleteFunc(slices.Clone(alike), func(position int) bool { return isInternal(n.header[position]) != isInternal(n.header[alike[0]]) })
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
	case strings.HasSuffix(name, listMark):
		return key + listMark
	}
	return key
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }
