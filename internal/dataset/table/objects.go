package table

import (
	"cmp"
	"errors"
	"iter"
	"maps"
	"slices"
	"strings"
)

// keySearchRows is how many objects are read for their keys, which show the file's format and its columns.
const keySearchRows = 1000

type objectSequence = iter.Seq2[object, error]

// readObjects turns objects into rows. Each is read by its own keys.
func (c catalog) readObjects(objects objectSequence, yield sink) error {
	next, stop := iter.Pull2(c.unwrap(objects))
	defer stop()
	var sample []object
	keys := map[string]bool{}
	current, err, more := next()
	for ; more && err == nil && len(sample) < keySearchRows; current, err, more = next() {
		sample = append(sample, current)
		for _, name := range current.names {
			keys[name] = true
		}
	}
	switch {
	case len(sample) == 0:
		return err
	case len(keys) == 0 && sample[0].err != nil:
		return errors.New((&RowError{sample[0].line, sample[0].err}).Error())
	}
	heading := c.heading(slices.Sorted(maps.Keys(keys)), 0)
	if heading.count() == 0 && len(sample) == 1 {
		heading = c.heading(sample[0].namesInLists(), 0) // It is a wrapper, and the user must choose among these.
	}
	const advice = `write an object for each row, with the key %q (in pandas, orient="records")`
	if refusal := heading.accept(c.Options, advice); refusal != nil {
		return cmp.Or(err, refusal)
	}
	emit := func(o object) bool {
		if o.err != nil {
			return yield(Row{}, &RowError{o.line, o.err})
		}
		return len(o.names) == 0 || yield(heading.row(o), nil)
	}
	if slices.ContainsFunc(sample, func(o object) bool { return !emit(o) }) {
		return nil
	}
	for more && err == nil && emit(current) {
		current, err, more = next()
	}
	return err
}

func (m *matcher) row(o object) Row {
	return Row{Heading: m.match(o.names, 0), Line: o.line, Unended: o.unended, cells: trimmed(o.cells), lists: o.lists}
}

// namesInLists returns the object's names, without the path of the list that each is in.
func (o object) namesInLists() (names []string) {
	for _, name := range o.names {
		for _, path := range slices.Sorted(maps.Keys(o.lists)) {
			name = strings.TrimPrefix(name, path+".")
		}
		names = append(names, name)
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}
