package table

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

const (
	// None turns a column off when it is chosen, unless the file has a column of that name.
	None = "none"
	// All is the key of all of a file's columns, and Unread that of those whose names no wanted column has.
	All, Unread = "*", "?"
)

// Column is a column that the caller wants.
type Column struct {
	// Key names it in the code and in messages.
	Key string
	// Names it may have in a file, best first, with spaces between. Case and punctuation do not count. A nested key
	// is named by its path, such as "answer.body", and a list of objects as in "comments[]".
	Names string
	// Chosen is the user's own name for it, or several with commas between. It replaces Names, and must be found.
	// Flag is the flag that sets it, for messages.
	Chosen, Flag string
	Required     bool
	// Unless lists sets of other keys. A file that has all of one set may lack this Required column.
	Unless [][]string
	// Decisive marks a column that only a row has, and never a section that holds rows.
	Decisive bool
	// Repeats allows several columns of the same name.
	Repeats bool
	// Extra gathers every column that has one of Names, even if it serves another purpose too. It does not help
	// to find the header. Numbered also passes over the digits in a name, as in "Comment 2".
	Extra, Numbered bool
}

// Format is a known export.
type Format struct {
	// Signs identify it. It has one name of each group, which is written as "a|b".
	Signs string
	// Columns has names that come before the usual ones, by key.
	Columns map[string]string
}

// candidate is a name that can serve a column, in one format or in any.
type candidate struct {
	*Column
	name, key string
	format    int
}

// reader finds the wanted columns among the names of a header or of an object.
type reader struct {
	Options
	header     *Heading    // Nil for a file of objects.
	candidates []candidate // The user's choices come first, then the formats' names, then the usual ones.
	keys       map[string]string
	headings   map[string]*Heading
}

func newReader(options Options) *reader {
	var tiers [3][]candidate
	for _, column := range options.Columns {
		add := func(tier int, names []string, format int) {
			for _, name := range names {
				tiers[tier] = append(tiers[tier], candidate{&column, name, nameKey(name), format})
			}
		}
		if column.Chosen != "" { // A name may hold commas, so the whole choice comes before its parts.
			add(0, slices.Compact(append([]string{column.Chosen}, strings.Split(column.Chosen, ",")...)), noFormat)
			continue
		}
		for i, format := range options.Formats {
			add(1, strings.Fields(format.Columns[column.Key]), i)
		}
		add(2, strings.Fields(column.Names), noFormat)
	}
	return &reader{options, nil, slices.Concat(tiers[:]...), map[string]string{}, map[string]*Heading{}}
}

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

func (r *reader) key(name string) string {
	return remember(r.keys, name, func() string { return nameKey(name) })
}

const noFormat = -1

// heading matches names as the format that they show.
func (r *reader) heading(names []string) *Heading {
	return remember(r.headings, strings.Join(names, "\x00"), func() *Heading {
		keys := map[string]bool{}
		for _, name := range names {
			keys[r.key(name)] = true
		}
		lacks := func(group string) bool {
			return !slices.ContainsFunc(strings.Split(group, "|"), func(name string) bool { return keys[r.key(name)] })
		}
		return r.match(names, slices.IndexFunc(r.Formats, func(format Format) bool {
			return !slices.ContainsFunc(strings.Fields(format.Signs), lacks)
		}))
	})
}

// match gives each name to one column at most, apart from Extra ones.
func (r *reader) match(names []string, format int) *Heading {
	h := &Heading{reader: r, Format: format, names: trimmed(slices.Clone(names)), layout: map[string][]int{}}
	byKey, byStem := map[string][]int{}, map[string][]int{}
	for position, name := range h.names {
		key := r.key(name)
		stem := strings.Join(strings.FieldsFunc(key, unicode.IsDigit), "")
		byKey[key], byStem[stem] = append(byKey[key], position), append(byStem[stem], position)
		h.layout[All] = append(h.layout[All], position)
	}
	taken, known := map[string]bool{}, map[int]bool{}
	for _, c := range r.candidates {
		found := byKey[c.key]
		if c.Numbered {
			found = byStem[c.key]
		}
		if found == nil || c.format != noFormat && c.format != format {
			continue
		}
		if c.Chosen != "" && !c.Numbered && slices.Contains(h.names, c.name) { // The user's own spelling wins.
			found = slices.DeleteFunc(slices.Clone(found), func(at int) bool { return h.names[at] != c.name })
		}
		for _, position := range found {
			known[position] = true
		}
		if c.Chosen != "" || c.Extra || !h.Has(c.Key) && !taken[c.key] {
			h.layout[c.Key], taken[c.key] = append(h.layout[c.Key], found...), taken[c.key] || !c.Extra
		}
	}
	h.layout[Unread] = slices.DeleteFunc(slices.Clone(h.layout[All]), func(at int) bool { return known[at] })
	return h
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
	case name == "_id":
		return name // A database's own may stand beside "id".
	case strings.HasSuffix(name, "#"):
		return key + "number" // "Question #" is not the question.
	case strings.HasSuffix(name, ListMark):
		return key + ListMark
	}
	return key
}

// SameName says whether a file's name is the wanted one. That of an editor's document, which is text by now, is not.
func SameName(wanted, name string) bool {
	return nameKey(wanted) == nameKey(name) && !strings.HasSuffix(name, richMark)
}
