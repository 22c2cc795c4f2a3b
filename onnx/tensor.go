package onnx

import "unsafe"

// tensor is a graph's input or output. It has one kind of values.
type tensor struct {
	shape  []int64
	floats []float32
	int64s []int64
	int8s  []int8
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

// scratch hands out memory that is not zeroed, and is reused from one batch to the next.
type scratch struct {
	values []float32
	used   int
}

// take returns bytes that are aligned for float32.
func (s *scratch) take(bytes int) []byte {
	size := (bytes + 3) / 4
	if s.used+size > len(s.values) {
		s.values = make([]float32, 2*(s.used+size))
	}
	s.used += size
	return viewAs[byte](s.values[s.used-size : s.used])[:bytes]
}
