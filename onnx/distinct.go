package onnx

// distinct collects values without repeats, in the order they first came.
type distinct[T comparable] struct {
	values []T
	places map[T]int
}

// add returns the value's index in values.
func (d *distinct[T]) add(value T) int {
	place, seen := d.places[value]
	if !seen {
		if d.places == nil {
			d.places = map[T]int{}
		}
		place = len(d.values)
		d.places[value] = place
		d.values = append(d.values, value)
	}
	return place
}

func (d *distinct[T]) addAll(values []T) []int {
	places := make([]int, len(values))
	for i, value := range values {
		places[i] = d.add(value)
	}
	return places
}

func pick[T any](values []T, places []int) []T {
	picked := make([]T, len(places))
	for i, place := range places {
		picked[i] = values[place]
	}
	return picked
}
