package table

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
)

var (
	// details belong to one row, or list other questions beside it, even if their items have a "title".
	details = regexp.MustCompile(`^(attachments|comments|links|replies|tags|labels|subtasks|issuelinks|poststream)$|` +
		`^(related|suggested|similar|linked)`)
	// sections hold the rows of an object that has an id and a title of its own.
	sections     = strings.Fields("questions faq faqs qa qas items entries sections categories topics mainentity")
	emptySection = regexp.MustCompile(`^(questions|faqs|qas)$`)
)

// unwrap replaces each object that wraps rows with those.
func (c catalog) unwrap(objects objectSequence) objectSequence {
	return func(yield func(object, error) bool) {
		for next, err := range objects {
			rows, _ := c.rowsIn(next, 0)
			if rows == nil {
				rows = []object{next}
			}
			for i, row := range rows {
				if row.unended = next.unended && i == len(rows)-1; !yield(row, err) {
					return
				}
			}
		}
	}
}

// profile is what an object's keys say of it.
type profile struct {
	*Heading
	complete bool // It has all that a row needs.
	titled   bool // It is of a known format, or has a Required column under a name that serves nothing else.
	decisive bool
	direct   bool // One of its columns is a key of its own, and not of a nested object.
}

func (c catalog) profile(o object) profile {
	names := slices.Compact(slices.Sorted(slices.Values(o.names)))
	return remember(c.profiles, strings.Join(names, "\x00"), func() profile { return profileOf(c.heading(names, 0)) })
}

func profileOf(heading *Heading) profile {
	p := profile{Heading: heading}
	p.complete, p.titled = p.count() > 0 && p.missing() < 0, p.format >= 0
	for i, column := range p.columns {
		if p.Has(i) && !column.Extra {
			p.titled = p.titled || column.Required && !p.serves(p.Name(i), func(other Column) bool {
				return other.Extra
			})
			p.decisive, p.direct = p.decisive || column.Decisive, p.direct || !strings.Contains(p.Name(i), ".")
		}
	}
	return p
}

// serves says whether the name is one of those of a column that passes the test.
func (m *matcher) serves(name string, test func(Column) bool) bool {
	return slices.ContainsFunc(m.slotsOf(name), func(s slot) bool { return s.tier != 0 && test(m.columns[s.column]) })
}

// rowsIn returns the rows that an object wraps, at any depth, and whether they are in a list.
// It returns none for an object that is a row itself.
func (c catalog) rowsIn(o object, depth int) (rows []object, listed bool) {
	var nested []string
	for key, member := range o.members {
		if list, _ := member.([]any); (isObject(member) || list != nil) && !details.MatchString(Letters(key)) {
			nested = append(nested, key)
		}
	}
	if nested == nil || depth == maxDepth {
		return nil, false
	}
	own := c.profile(o)
	// The more an object looks like a row, the more it takes to show that it is a wrapper.
	isRecord := own.direct && own.complete && own.count() > 1
	nested = slices.DeleteFunc(nested, func(key string) bool {
		return isRecord && !slices.Contains(sections, Letters(key))
	})
	if len(nested) == 0 || own.complete && own.decisive {
		return nil, false
	}
	isRow := func(child object) bool {
		p := c.profile(child)
		return p.complete && (p.decisive || !own.direct || !isRecord && p.titled)
	}
	var lone []object
	shared := maps.Clone(o.members)
	slices.Sort(nested)
	for _, key := range nested {
		items, isList := o.members[key].([]any)
		if !isList {
			items = []any{own.withLists(o.members[key], o.members)}
		} else if len(items) == 0 && rows == nil && depth > 0 && emptySection.MatchString(Letters(key)) {
			rows = []object{}
		}
		var found []object
		for _, item := range items {
			child := newObject(o.line, item)
			inner, inList := c.rowsIn(child, depth+1)
			if inner == nil {
				inner = []object{child}
			}
			found, isList = append(found, inner...), isList || inList
		}
		for i := range found {
			found[i].add(wrapperPrefix+"list", key, 0) // Such as "drafts".
		}
		// If one item of a list is a row, so are the others, lest an incomplete one be lost without a word.
		switch {
		case !slices.ContainsFunc(found, isRow):
			continue
		case isList:
			rows = append(rows, found...)
		case !own.direct:
			lone = append(lone, found...)
		}
		delete(shared, key)
	}
	if listed = rows != nil; !listed { // Beside a list of rows, a lone object is metadata.
		rows = lone
	}
	// A row has the other values of its section, under names such as "wrapper.private".
	maps.DeleteFunc(shared, func(_ string, value any) bool { return holdsObjects(value) })
	for i := range rows {
		rows[i].addMembers(wrapperPrefix, shared, 0)
	}
	slices.SortStableFunc(rows, func(a, b object) int { return cmp.Compare(a.line, b.line) })
	return rows, listed
}

// withLists joins what belongs together in {"ticket": {...}, "comments": [...]}.
func (m *matcher) withLists(value any, wrapper map[string]any) any {
	members, _ := value.(map[string]any)
	members = maps.Clone(members)
	for key, list := range wrapper {
		if members[key] == nil && details.MatchString(key) && m.slotsOf(key+listMark) != nil {
			members[key] = list
		}
	}
	return members
}

const wrapperPrefix = "wrapper."

// holdsObjects says whether there is a list of objects in the value.
func holdsObjects(value any) bool {
	if members, is := value.(map[string]any); is {
		return slices.ContainsFunc(slices.Collect(maps.Values(members)), holdsObjects)
	}
	list, _ := value.([]any)
	return slices.ContainsFunc(list, isObject)
}
