package table

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

var (
	// detailLists belong to one row, even if their items have a "text" or a "title".
	detailLists = []string{"attachments", "comments", "links", "replies", "tags", "labels", "subtasks", "issuelinks"}
	// asides start the names of lists of other questions, which a page shows beside its own.
	asides = []string{"related", "suggested", "similar", "linked"}
	// sectionLists hold the rows of a section, which may have a title of its own.
	sectionLists = []string{"questions", "faq", "faqs", "qa", "qas", "items", "entries", "sections", "categories", "topics", "mainentity"}
)

func isDetail(key string) bool {
	return slices.Contains(detailLists, key) || slices.ContainsFunc(asides, func(aside string) bool { return strings.HasPrefix(key, aside) })
}

// shape tells rows from what wraps them, by the keys of one object. Unlike match, it is fast enough for every object.
type shape struct {
	columns []Column
	slots   map[string][]slot // By the key of a name.
	keys    map[string]string // Remembers nameKey.
	items   *shape            // Of the column that has Items, if any.
	list    int               // That column.
}

// slot says that a name serves a column. A lower rank is a better name.
type slot struct{ column, rank int }

func newShape(columns []Column) *shape {
	s := &shape{columns: columns, slots: map[string][]slot{}, keys: map[string]string{}}
	for i, column := range columns {
		keys := column.keys(func(string) bool { return false })
		if column.Chosen != "" {
			keys = []string{nameKey(column.Chosen)}
		}
		for rank, key := range keys {
			s.slots[key] = append(s.slots[key], slot{i, rank})
		}
		if column.Items != nil {
			s.items, s.list = newShape(column.Items), i
		}
	}
	return s
}

func (s *shape) key(name string) string {
	key, known := s.keys[name]
	if !known {
		if key = nameKey(name); len(s.keys) < maxKeys {
			s.keys[name] = key
		}
	}
	return key
}

// profile is what an object's keys say of it.
type profile struct {
	columns  int  // How many it has, less the Extra ones.
	isRow    bool // It has all that a row needs.
	titled   bool // It has a Required column, under a name that the items of a row's list do not use.
	decisive bool
	direct   bool // One of its columns is a key of its own, and not of a nested object.
	hasItems bool
	links    bool
}

func (s *shape) profile(o object) profile {
	var p profile
	has := make([]bool, len(s.columns))
	for name := range o.fields {
		key := s.key(name)
		for _, slot := range s.slots[key] {
			column := &s.columns[slot.column]
			has[slot.column] = true
			p.direct = p.direct || !column.Extra && !strings.Contains(name, ".")
			p.hasItems, p.links = p.hasItems || column.Items != nil, p.links || column.Links
			p.titled = p.titled || column.Required && (s.items == nil || s.items.slots[key] == nil)
		}
	}
	hasKey := func(key string) bool {
		return slices.ContainsFunc(slices.Collect(maps.Keys(o.fields)), func(name string) bool { return s.key(name) == key })
	}
	missed := false
	for i, column := range s.columns {
		if !has[i] && column.Required && column.Chosen == "" {
			has[i] = slices.ContainsFunc(column.Preferred, func(preference Preference) bool { return preference.holds(hasKey) })
		}
		if has[i] && !column.Extra {
			p.columns, p.decisive = p.columns+1, p.decisive || column.Decisive
		}
		missed = missed || !has[i] && column.isMissed(func(other int) bool { return has[other] })
	}
	p.isRow = p.columns > 0 && !missed
	return p
}

// namesItems says whether a list under this key may be a row's own Items.
func (s *shape) namesItems(key string) bool { return s.slots[key+listMark] != nil }

// rowsIn returns the rows that an object wraps, at any depth. It returns none for an object that is a row itself.
func (s *shape) rowsIn(o object, depth int) (rows []object) {
	own := s.profile(o)
	if depth == maxDepth || own.isRow && own.decisive {
		return nil
	}
	var names []string
	for name := range o.members {
		key := s.key(name)
		if !isDetail(key) && (!own.isRow || !own.direct || slices.Contains(sectionLists, key) || own.columns == 1 && !s.namesItems(key)) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	var titles []object // Lone objects with nothing but a title, such as a file's metadata.
	hasList := false
	for _, name := range names {
		list, isList := o.members[name].([]any)
		if isList && len(list) == 0 && s.key(name) == "questions" && depth > 0 {
			return []object{} // A section that is still empty.
		}
		found, wrapped := s.rowsAmong(o, o.members[name], depth)
		if !isList && !wrapped && len(found) == 1 && s.profile(found[0]).columns == 1 {
			titles = append(titles, found...)
		} else {
			rows, hasList = append(rows, found...), hasList || len(found) > 0 && (isList || wrapped)
		}
	}
	if !hasList {
		rows = append(rows, titles...)
	}
	// What has an id or a title is more likely a row with a titled part, such as a milestone. But {"ticket": {...}} only
	// seems to have "ticket.id", and would hide the ticket's posts.
	betterRow := func(row object) bool {
		p := s.profile(row)
		return p.isRow && (p.decisive || !own.direct && (p.hasItems || !own.isRow))
	}
	if own.columns > 0 && !slices.ContainsFunc(rows, betterRow) {
		return nil
	}
	slices.SortStableFunc(rows, func(a, b object) int { return cmp.Compare(a.line, b.line) })
	return rows
}

// rowsAmong returns the rows in one member of a wrapper, and whether they lay deeper still.
// If one item of a list is a row, so are the others, lest an incomplete one be lost without a word.
func (s *shape) rowsAmong(wrapper object, member any, depth int) (rows []object, wrapped bool) {
	sawRow := false
	for _, members := range objectsOf(member) {
		if isObject(member) {
			members = s.withListsOf(wrapper, members)
		}
		child := newObject(wrapper.line, members)
		if nested := s.rowsIn(child, depth+1); nested != nil {
			rows, wrapped = append(rows, nested...), true
		} else if p := s.profile(child); p.columns > 0 {
			rows, sawRow = append(rows, child), sawRow || p.isRow
		}
	}
	if !sawRow && !wrapped {
		return nil, false
	}
	return rows, wrapped
}

// withListsOf joins what belongs together in {"ticket": {...}, "comments": [...]}.
func (s *shape) withListsOf(wrapper object, members map[string]any) map[string]any {
	for name, list := range wrapper.members {
		key := s.key(name)
		if members[name] == nil && isDetail(key) && s.namesItems(key) && s.profile(newObject(0, members)).titled {
			members = maps.Clone(members)
			members[name] = list
		}
	}
	return members
}

// itemsOf returns the path and the objects of the best list that fills the first of the items' columns,
// or else the path of an empty one.
func (s *shape) itemsOf(o object) (path string, rows []Row) {
	var names []string
	for name := range o.lists {
		if s.slots[s.key(name)] != nil {
			names = append(names, name)
		}
	}
	s.sortByRank(names)
	for _, name := range names {
		rows = nil
		for _, members := range objectsOf(o.lists[name]) {
			rows = append(rows, s.items.gather(newObject(o.line, members)))
		}
		if slices.ContainsFunc(rows, func(row Row) bool { return row.Text(0) != "" }) {
			return strings.TrimSuffix(name, listMark), rows
		}
		if rows == nil {
			path = strings.TrimSuffix(name, listMark)
		}
	}
	return path, nil
}

func (s *shape) sortByRank(names []string) {
	slices.SortFunc(names, func(a, b string) int {
		return cmp.Or(cmp.Compare(s.slots[s.key(a)][0].rank, s.slots[s.key(b)][0].rank), cmp.Compare(a, b))
	})
}

// gather gives each column all the values that the object has under its names, those of the best name first.
func (s *shape) gather(o object) Row {
	type found struct {
		slot
		name string
	}
	var all []found
	for name := range o.fields {
		for _, slot := range s.slots[s.key(name)] {
			all = append(all, found{slot, name})
		}
	}
	slices.SortFunc(all, func(a, b found) int { return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(a.name, b.name)) })
	values := make([][]string, len(s.columns))
	for _, field := range all {
		values[field.column] = append(values[field.column], o.fields[field.name]...)
	}
	row, _ := newRow(o.line, values) // The parser has checked the encoding.
	return row
}

// unwrap replaces each object that wraps rows with those.
func (s *shape) unwrap(objects objectSequence) objectSequence {
	return func(yield func(object, error) bool) {
		for next, err := range objects {
			rows := s.rowsIn(next, 0)
			if rows == nil {
				rows = []object{next}
			}
			for _, row := range rows {
				if !yield(row, err) {
					return
				}
			}
		}
	}
}
