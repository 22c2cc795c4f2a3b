package bundle

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Precisions in which an encoder can run.
const (
	Float32 = "fp32"
	Float16 = "fp16"
	Int8    = "int8"
)

// In returns the bundle as it is served in a precision, or each encoder in its own if that is empty.
// An encoder that has no graph for it stays in float32.
func (b *Bundle) In(precision string) *Bundle {
	served := *b
	served.Encoders = slices.Clone(b.declared)
	var precisions []string
	for i := range served.Encoders {
		e := &served.Encoders[i]
		e.bundle, e.Precision = &served, cmp.Or(precision, e.Precision, Float32)
		if _, has := b.Files[e.GraphFile()]; !has {
			e.Precision = Float32
		}
		precisions = append(precisions, e.Precision)
	}
	served.ID = b.manifestID
	if all := strings.Join(slices.Compact(precisions), "+"); all != Float32 {
		served.ID = sha256.Sum256(append(served.ID[:], all...))
	}
	for i := range served.Encoders {
		e := &served.Encoders[i]
		e.Questions.ID, e.Answers.ID = served.ID, served.ID
		if b.ListsEncoders() {
			e.Questions.ID, e.Answers.ID = e.idOf(e.Questions), e.idOf(e.Answers)
		}
	}
	return &served
}

// GraphFile names the encoder's graph in its precision.
func (e Encoder) GraphFile() string {
	if e.Precision == Float32 {
		return e.Graph
	}
	return strings.TrimSuffix(e.Graph, ".onnx") + "." + e.Precision + ".onnx"
}

// RunsAlone is true in int8 before format 4. Such a graph takes its scales from its whole input,
// so a text in a batch would depend on the others.
func (e Encoder) RunsAlone() bool { return e.Precision == Int8 && e.bundle.Format < 4 }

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
