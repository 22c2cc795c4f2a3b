package bundle

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
)

// Precisions in which an encoder can run.
const (
	Float32 = "fp32"
	Float16 = "fp16"
	Int8    = "int8"
)

// In returns the bundle as it is served in a precision, or in its own if that is empty.
// A bundle that has no graphs for it stays in float32.
func (b *Bundle) In(precision string) *Bundle {
	served := *b
	served.Precision, served.ID = cmp.Or(precision, b.Manifest.Precision, Float32), b.manifestID
	if _, has := b.Files[served.GraphFile(EncoderGraph)]; !has {
		served.Precision = Float32
	}
	if served.Precision != Float32 {
		served.ID = sha256.Sum256(append(served.ID[:], served.Precision...))
	}
	return &served
}

// GraphFile names the file of a BERT graph, such as encoder.onnx, in the bundle's precision.
func (b *Bundle) GraphFile(name string) string {
	if b.Precision == Float32 {
		return name
	}
	return strings.TrimSuffix(name, ".onnx") + "." + b.Precision + ".onnx"
}

// PrecisionFor returns the precision to serve in, given MATCH2_PRECISION. Empty leaves it to each bundle.
func PrecisionFor(name string, cuda bool) (string, error) {
	switch {
	case name == Int8 && cuda:
		return "", errors.New("MATCH2_PRECISION is int8, which runs only on the CPU")
	case name == Int8 || name == Float16 || name == Float32:
		return name, nil
	case name != "" && name != "auto":
		return "", fmt.Errorf("MATCH2_PRECISION is %q: it must be auto, int8, fp16 or fp32", name)
	case cuda:
		return Float16, nil
	default:
		return "", nil
	}
}
