package onnx

import (
	"errors"
	"unsafe"
)

var errShape = errors.New("a graph's values are not those that the manifest implies; export the bundle again")

// tensor is a graph's input or output. It has one kind of values.
type tensor struct {
	shape  []int64
	floats []float32
	int64s []int64
	int8s  []int8
}

// values are a graph's inputs or outputs, by name.
type values map[string]tensor

// rows divides a batch's outputs into batches of one.
func (v values) rows(count int) ([]values, error) {
	rows := make([]values, count)
	for row := range rows {
		rows[row] = values{}
		for name, t := range v {
			if len(t.shape) == 0 || int(t.shape[0]) != count {
				return nil, errShape
			}
			t.shape = append(shapeOf(1), t.shape[1:]...)
			t.floats, t.int8s = rowOf(t.floats, row, count), rowOf(t.int8s, row, count)
			rows[row][name] = t
		}
	}
	return rows, nil
}

func rowOf[T any](all []T, row, count int) []T {
	size := len(all) / count
	return all[row*size:][:size]
}

func shapeOf(sizes ...int) []int64 {
	shape := make([]int64, len(sizes))
	for i, size := range sizes {
		shape[i] = int64(size)
	}
	return shape
}

// bytes returns the memory of an output's values.
func (t tensor) bytes() []byte {
	if t.int8s != nil {
		return viewAs[byte](t.int8s)
	}
	return viewAs[byte](t.floats)
}

// viewAs reads the same memory as another type. The caller must ensure alignment.
func viewAs[To, From byte | int8 | float32](values []From) []To {
	var from From
	var to To
	size := len(values) * int(unsafe.Sizeof(from)) / int(unsafe.Sizeof(to))
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(values))), size)
}
