package table

import (
	"cmp"
	"errors"
	"iter"
	"slices"
	"strings"
)

// keySearchRows is how many objects are read for their keys before the columns are settled.
const keySearchRows = 1000

type objectSequence = iter.Seq2[object, error]

// readObjects turns objects into rows. One key serves a column throughout the file, so a row that
// lacks it does not silently fall back on another.
func readObjects(objects objectSequence, options Options, yield sink) error {
	keys := keyIndex{Heading: newHeading(options.Columns, nil, 0), shape: newShape(options.Columns), known: map[string]int{}}
	next, stop := iter.Pull2(keys.shape.unwrap(objects))
	defer stop()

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
	keys.layout = keys.match()
	if missing := keys.check(`write an object for each row, with the key %q (in pandas, orient="records")`); missing != nil {
		return cmp.Or(err, missing)
	}
	keys.announce(options)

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
	*Heading
	shape     *shape
	known     map[string]int // Each spelling of a key, and its position in names.
	spellings [][]string     // By position.
	filled    []bool         // By position: whether the key has had a value.
}

// learn says whether the object had a new key.
func (k *keyIndex) learn(o object) bool {
	before := len(k.names)
	var unknown []string
	for name := range o.fields {
		if _, seen := k.known[name]; !seen && len(k.known) < maxKeys {
			unknown = append(unknown, name)
		}
	}
	slices.Sort(unknown)
	for _, name := range unknown[:min(len(unknown), maxKeys-len(k.known))] {
		// "Title" here and "title" there are one column; "id" and "_id" in one object are two.
		position := slices.IndexFunc(k.names, func(other string) bool {
			_, beside := o.fields[other]
			return !beside && k.shape.key(other) == k.shape.key(name)
		})
		if position == absent {
			position = len(k.names)
			k.names, k.spellings, k.filled = append(k.names, name), append(k.spellings, nil), append(k.filled, false)
		}
		k.known[name], k.spellings[position] = position, append(k.spellings[position], name)
	}
	for name, items := range o.fields {
		if position, seen := k.known[name]; seen && !k.filled[position] {
			k.filled[position] = slices.ContainsFunc(items, func(item string) bool { return item != "" })
		}
	}
	return len(k.names) > before
}

// match passes over a key that only stands for a missing object, as "answer": null does beside "answer.body".
func (k *keyIndex) match() layout {
	names := slices.Clone(k.names)
	for _, name := range k.names {
		for end := strings.LastIndexByte(name, '.'); end > 0; end = strings.LastIndexByte(name[:end], '.') {
			if position, seen := k.known[name[:end]]; seen && !k.filled[position] {
				names[position] = ""
			}
		}
	}
	return match(k.columns, names)
}

// fillGaps gives keys that first appear late in the file to the columns that have had no value.
func (k *keyIndex) fillGaps() {
	for column, positions := range k.match() {
		taken := false
		for other, wanted := range k.columns {
			taken = taken || !wanted.Extra && len(positions) > 0 && slices.Contains(k.layout[other], positions[0])
		}
		unused := !k.Has(column) || !k.filled[k.layout[column][0]]
		if len(positions) > 0 && (k.columns[column].Extra || unused && !taken) {
			k.layout[column] = positions
		}
	}
}

func (k *keyIndex) row(o object) (Row, error) {
	if o.err != nil {
		return Row{}, &RowError{o.line, o.err}
	}
	values := make([][]string, len(k.layout))
	for column, positions := range k.layout {
		for _, position := range positions {
			items := []string{""}
			for _, name := range slices.Backward(k.spellings[position]) {
				if found, has := o.fields[name]; has {
					items = found
				}
			}
			values[column] = append(values[column], items...)
		}
	}
	row, err := newRow(o.line, values)
	if err == nil && k.shape.items != nil {
		path, items := k.shape.itemsOf(o)
		row.values[k.shape.list], row.Items = []string{path}, items
	}
	return row, err
}
