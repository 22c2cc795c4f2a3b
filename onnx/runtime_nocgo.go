//go:build !cgo

package onnx

import (
	"errors"

	"match2/internal/bundle"
)

var errNoRuntime = errors.New("this program was built without cgo, so it cannot load ONNX Runtime; " +
	"build it with a C compiler and CGO_ENABLED=1, or give Weaviate a MATCH2_URL")

func startRuntime(bundle.Home, string, bool) error { return errNoRuntime }

func holdSignalHandlers() (restore func()) { return func() {} }

type graph struct{}

func newGraph([]byte, string, device, []string, []string) (*graph, error) { return nil, errNoRuntime }

func (*graph) run(values) (values, error) { return nil, errNoRuntime }

func (*graph) close() {}
