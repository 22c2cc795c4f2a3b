package table

import (
	"cmp"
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
	// Chosen is the user's own name for it, or several with commas between. It replaces Names, and must be found.
	Chosen string
	// Flag is the flag that sets Chosen, such as "--answer-column", for messages.
	Flag     string
	Required bool
	// Unless lists sets of other columns, by index. A file that has all of one set may lack this Required column.
	Unless [][]int
	// Repeats allows several columns of the same name.
	Repeats bool
	// Decisive marks a column that only a row has, and never a section that holds rows.
	Decisive bool

	// Extra gathers every column that has one of Names, even if it serves another purpose too. It
	// does not help to find the header.
	Extra bool
	// Numbered makes an Extra column pass over the digits in a name, as in "Comment 2".
	Numbered bool
	// Lists makes an Extra column stand for JSON lists of objects. See Row.Items.
	Lists bool
	// Match, if set, gives an Extra column its names.
	Match func(name string) bool
}

// Format is a known export.
type Format struct {
	// Signs identify it. It has one name of each group, which is written as "a|b".
	Signs []string
	// Names are tried before the columns' own, by the columns' index.
	Names map[int][]string
}

// slot says that a name can serve a column. The user's choices come first, then a format's names, then the usual ones.
type slot struct{ tier, column, rank int }

// remember computes a value once for each key. Its limits bound the memory for a file whose keys are data.
func remember[T any](memo map[string]T, key string, compute func() T) T {
	value, known := memo[key]
	if !known {
		if value = compute(); len(memo) < 2000 && len(key) < 4<<10 {
			memo[key] = value
		}
	}
	return value
}

// matcher finds the columns among the names of a header or of an object.
type matcher struct {
	columns       []Column
	format        int
	byKey, byName map[string][]slot
	byNames       map[string]*Heading
}

func newMatcher(columns []Column, formats []Format, format int) *matcher {
	m := &matcher{
		columns: columns, format: format,
		byKey: map[string][]slot{}, byName: map[string][]slot{}, byNames: map[string]*Heading{},
	}
	for i, column := range columns {
		tiers := [][]string{nil, nil, column.Names}
		if column.Chosen != "" {
			tiers = [][]string{column.chosenNames()}
		} else if format >= 0 {
			tiers[1] = formats[format].Names[i]
		}
		for tier, names := range tiers {
			for rank, name := range names {
				if column.Lists {
					name += listMark
				}
				m.byKey[nameKey(name)] = append(m.byKey[nameKey(name)], slot{tier, i, rank})
			}
		}
	}
	return m
}

// chosenNames is the whole choice, as a name may hold commas, and then its parts.
func (c Column) chosenNames() []string {
	return slices.Compact(append([]string{c.Chosen}, strings.Split(c.Chosen, ",")...))
}

func (m *matcher) slotsOf(name string) []slot {
	return remember(m.byName, name, func() []slot { return m.findSlots(name) })
}

func (m *matcher) findSlots(name string) []slot {
	key := nameKey(name)
	slots := slices.Clone(m.byKey[key])
	for _, numbered := range m.byKey[strings.Join(strings.FieldsFunc(key, unicode.IsDigit), "")] {
		if m.columns[numbered.column].Numbered && !slices.Contains(slots, numbered) {
			slots = append(slots, numbered)
		}
	}
	for i, column := range m.columns {
		if column.Match != nil && !strings.HasSuffix(name, listMark) && column.Match(name) {
			slots = append(slots, slot{column: i})
		}
	}
	return slices.CompactFunc(slots, func(a, b slot) bool { return a.column == b.column })
}

// matchKeys is for JSON, where most objects have the same keys.
func (m *matcher) matchKeys(names []string) *Heading {
	return remember(m.byNames, strings.Join(names, "\x00"), func() *Heading { return m.match(slices.Clone(names), 0) })
}

// match gives each name to one column at most, apart from Extra ones.
func (m *matcher) match(names []string, line int) *Heading {
	type hit struct {
		slot
		inexact, position int
	}
	hits := make([]hit, 0, 2*len(names))
	for position, name := range names {
		for _, found := range m.slotsOf(name) {
			inexact := 0 // The user's own spelling wins, and otherwise "id" does over a database's "_id".
			if name != m.columns[found.column].Chosen {
				inexact = 1 + strings.Count(name[:min(1, len(name))], "_")
			}
			hits = append(hits, hit{found, inexact, position})
		}
	}
	slices.SortFunc(hits, func(a, b hit) int {
		return cmp.Or(a.tier-b.tier, a.column-b.column, a.rank-b.rank, a.inexact-b.inexact, a.position-b.position)
	})
	h := &Heading{matcher: m, names: names, layout: make([][]int, len(m.columns)), line: line}
	taken := make([]bool, len(names))
	for i, next := range hits {
		column, found := &m.columns[next.column], h.layout[next.column]
		fits := len(found) == 0 || names[found[len(found)-1]] == names[next.position]
		if column.Chosen != "" {
			fits = fits || hits[i-1].rank != next.rank
		} else {
			fits = column.Extra || fits && !taken[next.position]
		}
		if fits {
			h.layout[next.column] = append(found, next.position)
			taken[next.position] = taken[next.position] || !column.Extra
		}
	}
	return h
}

// catalog matches names as the format that they show.
type catalog struct {
	Options
	matchers map[int]*matcher
	profiles map[string]profile // By an object's keys.
}

func (c catalog) heading(names []string, line int) *Heading {
	keys := map[string]bool{}
	for _, name := range names {
		keys[nameKey(name)] = true
	}
	lacks := func(group string) bool {
		return !slices.ContainsFunc(strings.Split(group, "|"), func(name string) bool { return keys[nameKey(name)] })
	}
	format := slices.IndexFunc(c.Formats, func(f Format) bool { return !slices.ContainsFunc(f.Signs, lacks) })
	if c.matchers[format] == nil {
		c.matchers[format] = newMatcher(c.Columns, c.Formats, format)
	}
	return c.matchers[format].match(names, line)
}

// Letters reduces a name or a word to its letters and digits, in lower case.
func Letters(text string) string {
	return strings.Map(func(char rune) rune {
		if unicode.IsLetter(char) || unicode.IsDigit(char) {
			return unicode.ToLower(char)
		}
		return -1
	}, norm.NFC.String(text))
}

func nameKey(name string) string {
	key := Letters(name)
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

// SameName says whether a file's name is the wanted one. That of an editor's document, which is text by now, is not.
func SameName(wanted, name string) bool {
	return nameKey(wanted) == nameKey(name) && !strings.HasSuffix(name, richMark)
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }
