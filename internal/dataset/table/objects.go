package table

import (
	"errors"
	"iter"
	"maps"
	"slices"
)

// keySearchRows is how many objects are read for their keys before the columns are settled.
const keySearchRows = 1000

// readObjects turns objects into rows. One key serves a column throughout the file, so a row that
// lacks it does not silently fall back on another.
func readObjects(objects iter.Seq2[object, error], options Options, yield sink) error {
	next, stop := iter.Pull2(objects)
	defer stop()

	keys := keyIndex{columns: options.Columns, known: map[string]int{}, layout: match(options.Columns, nil)}
	var sample []object
	current, err, more := next()
	for ; more && err == nil && len(sample) < keySearchRows; current, err, more = next() {
		sample = append(sample, current)
		keys.learn(current)
	}
	switch {
	case len(sample) == 0:
		return err
	case len(keys.names) == 0 && sample[0].err != nil:
		return errors.New((&RowError{sample[0].line, sample[0].err}).Error())
	}
	keys.layout = match(options.Columns, keys.names)
	if missing := keys.layout.checkWith(options.Columns, keys.names,
		`write an object for each row, with the key %q (in pandas, orient="records")`); missing != nil {
		return missing
	}
	options.note(keys.layout.describe(options.Columns, keys.names))

	for _, early := range sample {
		if !early.blank() && !yield(keys.row(early)) {
			return nil
		}
	}
	for ; more && err == nil; current, err, more = next() {
		if keys.learn(current) {
			keys.fillGaps()
		}
		if !current.blank() && !yield(keys.row(current)) {
			return nil
		}
	}
	return err
}

func (o object) blank() bool { return o.err == nil && len(o.fields) == 0 }

// maxKeys bounds the work on a file whose keys are data.
const maxKeys = 2000

// keyIndex is the header that the objects' keys add up to.
type keyIndex struct {
	columns []Column
	names   []string
	known   map[string]int // Each spelling of a key, and its position in names.
	layout  layout
}

// learn says whether the object had a new key.
func (k *keyIndex) learn(o object) bool {
	before := len(k.names)
	for _, name := range slices.Sorted(maps.Keys(o.fields)) {
		if _, seen := k.known[name]; seen || len(k.known) == maxKeys {
			continue
		}
		// "Title" here and "title" there are one column; "id" and "_id" in one object are two.
		key := nameKey(name)
		position := slices.IndexFunc(k.names, func(other string) bool {
			return o.fields[other] == nil && nameKey(other) == key
		})
		if position == absent {
			position, k.names = len(k.names), append(k.names, name)
		}
		k.known[name] = position
	}
	return len(k.names) > before
}

// fillGaps gives keys that first appear late in the file to the columns that have none.
func (k *keyIndex) fillGaps() {
	for column, position := range match(k.columns, k.names) {
		if k.layout[column] == absent && !slices.Contains(k.layout, position) {
			k.layout[column] = position
		}
	}
}

func (k *keyIndex) row(o object) (Row, error) {
	if o.err != nil {
		return Row{}, &RowError{o.line, o.err}
	}
	values := make([][]string, len(k.layout))
	for name, items := range o.fields {
		position, known := k.known[name]
		for column := range k.layout {
			if known && k.layout[column] == position && (values[column] == nil || name == k.names[position]) {
				values[column] = items
			}
		}
	}
	return newRow(o.line, values)
}
