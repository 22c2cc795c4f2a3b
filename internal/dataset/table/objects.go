package table

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
)

// SampleRows is how many rows show a file's format, its columns and what they hold.
const SampleRows = 1000

// Sample returns the good ones of a sequence's first items, and a sequence of all its items and errors, those too.
func Sample[T any](items iter.Seq2[T, error]) (sample []T, all iter.Seq2[T, error], stop func()) {
	next, stop := iter.Pull2(items)
	var early []T
	var failures []error
	for len(early) < SampleRows {
		item, err, more := next()
		if !more {
			break
		}
		if early, failures = append(early, item), append(failures, err); err == nil {
			sample = append(sample, item)
		}
	}
	return sample, func(yield func(T, error) bool) {
		for i, item := range early {
			if !yield(item, failures[i]) {
				return
			}
		}
		for item, err, more := next(); more && yield(item, err); {
			item, err, more = next()
		}
	}, stop
}

type objectSequence = iter.Seq2[object, error]

// readObjects turns objects into rows. Each is read by its own keys.
func (c catalog) readObjects(objects objectSequence, yield sink) error {
	sample, all, stop := Sample(c.unwrap(objects))
	defer stop()
	heading, refusal := c.headingOf(sample)
	for next, err := range all {
		switch {
		case err != nil || refusal != nil:
			return cmp.Or(err, refusal)
		case next.err != nil && !yield(Row{}, &RowError{next.line, next.err}),
			len(next.names) > 0 && !yield(heading.row(next), nil):
			return nil
		}
	}
	return nil
}

func (c catalog) headingOf(sample []object) (*Heading, error) {
	keys := map[string]bool{}
	for _, next := range sample {
		for _, name := range next.names {
			keys[name] = true
		}
	}
	if len(keys) == 0 && len(sample) > 0 && sample[0].err != nil {
		return nil, fmt.Errorf("line %d: %w", sample[0].line, sample[0].err)
	}
	heading := c.heading(slices.Sorted(maps.Keys(keys)), 0)
	if heading.count() == 0 && len(sample) == 1 {
		heading = c.heading(sample[0].namesInLists(), 0) // It is a wrapper, and the user must choose among these.
	}
	const advice = `write an object for each row, with the key %q (in pandas, orient="records")`
	return heading, heading.accept(c.Options, advice)
}

func (m *matcher) row(o object) Row {
	return Row{Heading: m.matchKeys(o.names), Line: o.line, Unended: o.unended, cells: trimmed(o.cells), lists: o.lists}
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
