package onnx

// distinct collects values without repeats, in the order they first came.
type distinct[T comparable] struct {
	values  []T
	indices map[T]int
}

// add returns the value's index in values.
func (d *distinct[T]) add(value T) int {
	index, seen := d.indices[value]
	if !seen {
		if d.indices == nil {
			d.indices = map[T]int{}
		}
		index = len(d.values)
		d.indices[value] = index
		d.values = append(d.values, value)
	}
	return index
}

func (d *distinct[T]) addAll(values []T) []int {
	indices := make([]int, len(values))
	for i, value := range values {
		indices[i] = d.add(value)
	}
	return indices
}

func pick[T any](values []T, indices []int) []T {
	picked := make([]T, len(indices))
	for i, index := range indices {
		picked[i] = values[index]
	}
	return picked
}
