package table

import (
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// WrapperPrefix starts the names under which a row has the other values of its section, such as "wrapper.private".
const WrapperPrefix = "wrapper."

var (
	// details belong to one row, or list other questions beside it, even if their items have a "title".
	details = regexp.MustCompile(`^(attachments|comments|links|replies|tags|labels|subtasks|issuelinks|poststream)$|` +
		`^(related|suggested|similar|linked)`)
	// sections hold the rows of an object that has an id and a title of its own.
	sections     = strings.Fields("questions faq faqs qa qas items entries sections categories topics mainentity")
	emptySection = regexp.MustCompile(`^(questions|faqs|qas)$`)
	errNoObject  = errors.New("it is not a JSON object; give each of a row's values a name")
)

// emit yields the rows that an object wraps, or else the object. Each gets the values of the sections around it.
func (r *reader) emit(o object, around Row, yield sink) bool {
	keys, _, _ := r.wrapped(o, min(1, len(around.keys)))
	switch {
	case o.members == nil:
		return yield(Row{}, &RowError{o.Line, errNoObject})
	case keys == nil:
		o.keys, o.cells = append(o.keys, around.keys...), append(o.cells, around.cells...)
		return len(o.members) == 0 || yield(o.Row, nil)
	}
	shared := maps.Clone(o.members)
	maps.DeleteFunc(shared, func(k string, value any) bool { return slices.Contains(keys, k) || holdsObjects(value) })
	for _, key := range keys {
		section := object{Row: Row{keys: slices.Clip(around.keys), cells: slices.Clip(around.cells)}}
		section.lists, shared["list"] = map[string][]any{}, key // Such as "drafts".
		section.addMembers(WrapperPrefix, shared, 0)
		for _, item := range r.itemsOf(o, key) {
			if !r.emit(newObject(o.Line, item), section.Row, yield) {
				return false
			}
		}
	}
	return true
}

// How surely an object is a row.
const (
	incomplete = iota
	complete   // It has all that a row needs.
	titled     // It is of a known format, or has a Required column under a name that serves nothing else.
	decisive   // It has a Decisive column.
)

// weigh also returns what it takes to show that the object only wraps rows. The more it looks like one, the more.
func (h *Heading) weigh() (weight, toWrap int) {
	found, weight, toWrap := h.found(), complete, complete
	for _, column := range found {
		isShared := column.Chosen == "" && slices.ContainsFunc(h.Columns, func(other Column) bool {
			return other.Extra && other.Chosen == "" && h.Among(column.Key, other.Key)
		})
		if column.Decisive {
			weight = decisive
		} else if h.Format != noFormat || column.Required && !isShared {
			weight = max(weight, titled)
		}
		if !strings.Contains(h.Name(column.Key), ".") {
			toWrap = titled
		}
	}
	switch {
	case found == nil || h.missing() != nil:
		return incomplete, toWrap
	case weight == decisive:
		return weight, decisive + 1
	case toWrap == titled && len(found) > 1:
		return weight, decisive
	}
	return weight, toWrap
}

// wrapped returns the keys under which an object wraps rows, at any depth, and whether those are in a list. The weight
// is that of the rows, or else its own.
func (r *reader) wrapped(o object, depth int) (keys []string, listed bool, weight int) {
	h := r.heading(slices.Compact(slices.Sorted(slices.Values(o.keys))))
	if h.toWrap == 0 {
		h.weight, h.toWrap = h.weigh()
	}
	toWrap := h.toWrap
	if toWrap > decisive || depth == maxDepth {
		return nil, false, h.weight
	}
	var lone []string
	for _, key := range slices.Sorted(maps.Keys(o.members)) {
		if toWrap == decisive && !slices.Contains(sections, r.key(key)) || details.MatchString(r.key(key)) {
			continue
		}
		items := r.itemsOf(o, key)
		if items != nil && len(items) == 0 && depth > 0 && emptySection.MatchString(r.key(key)) {
			keys = append(keys, key)
		}
		// If one item of a list is a row, so are the others, lest an incomplete one be lost without a word.
		for _, item := range items[:min(len(items), SampleRows)] {
			_, inList, found := r.wrapped(newObject(o.Line, item), depth+1)
			if found < toWrap {
				continue
			}
			if weight = max(weight, found); inList || !isObject(o.members[key]) {
				keys = append(keys, key)
			} else if toWrap == complete {
				lone = append(lone, key)
			}
			break
		}
	}
	switch {
	case keys != nil: // Beside a list of rows, a lone object is metadata.
		return keys, true, weight
	case lone != nil:
		return lone, false, weight
	}
	return nil, false, h.weight
}

// itemsOf returns a list's items, or an object as the only one. It joins what belongs together
// in {"ticket": {...}, "comments": [...]}.
func (r *reader) itemsOf(o object, key string) []any {
	members, isObject := o.members[key].(map[string]any)
	if list, _ := o.members[key].([]any); !isObject {
		return list
	}
	members = maps.Clone(members)
	for _, list := range []string{"comments", "replies"} {
		if members[list] == nil && o.members[list] != nil {
			members[list] = o.members[list]
		}
	}
	return []any{members}
}

// holdsObjects says whether there is a list of objects in the value.
func holdsObjects(value any) bool {
	if members, is := value.(map[string]any); is {
		return slices.ContainsFunc(slices.Collect(maps.Values(members)), holdsObjects)
	}
	list, _ := value.([]any)
	return slices.ContainsFunc(list, isObject)
}

// headingOfObjects matches all the keys of the first objects.
func (r *reader) headingOfObjects(sample []Row) *Heading {
	keys := map[string]bool{}
	for _, row := range sample {
		for _, key := range row.keys {
			keys[key] = true
		}
	}
	names := slices.Sorted(maps.Keys(keys))
	if len(sample) == 1 && r.heading(names).found() == nil {
		// It is a wrapper, and the user must choose among the names that its rows have.
		for _, path := range slices.Sorted(maps.Keys(sample[0].lists)) {
			for i := range names {
				names[i] = strings.TrimPrefix(names[i], path+".")
			}
		}
	}
	return r.heading(names)
}
