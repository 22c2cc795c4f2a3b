package fetch

import (
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"match2/internal/bundle"
)

// CheckRuntime reports at once, without a download, whether the platform or the lack of pip would stop Runtime.
func (f Fetcher) CheckRuntime(ctx context.Context) error {
	build, err := bundle.RuntimeForThisPlatform(false)
	if err != nil {
		return err
	}
	if f.From != "" || f.holds(build) {
		return nil
	}
	if _, found := build.Shipped(); found {
		return nil
	}
	if err := checkPip(ctx); err != nil {
		return fmt.Errorf("%w, or %s", err, byHand)
	}
	return nil
}

func (f Fetcher) holds(build bundle.Runtime) bool {
	for name := range build.Files {
		if _, err := os.Stat(build.Path(f.Home, name)); err != nil {
			return false
		}
	}
	return true
}

// Runtime installs the ONNX Runtime library out of Microsoft's wheel, unless it was shipped with the program.
func (f Fetcher) Runtime(ctx context.Context, cuda bool) error {
	build, err := bundle.RuntimeForThisPlatform(cuda)
	if err != nil {
		return err
	}
	if _, found := build.Shipped(); found {
		return nil
	}
	source := &wheel{build: build}
	defer source.discard()
	for _, name := range slices.Sorted(maps.Keys(build.Files)) {
		download := source.opener("onnxruntime/capi/" + name)
		if err := f.ensure(ctx, name, build.Path(f.Home, name), build.Files[name], download); err != nil {
			return err
		}
	}
	if !cuda && (source.files != nil || f.From != "") {
		// Keeping them now lets make dist work without a network. Nothing else needs them.
		f.Progress = io.Discard
		_ = f.notices(ctx, source)
	}
	return nil
}

// RuntimeNotices installs the library's licence and third-party notices.
func (f Fetcher) RuntimeNotices(ctx context.Context) error {
	build, err := bundle.RuntimeForThisPlatform(false)
	if err != nil {
		return err
	}
	source := &wheel{build: build}
	defer source.discard()
	return f.notices(ctx, source)
}

func (f Fetcher) notices(ctx context.Context, source *wheel) error {
	for _, name := range slices.Sorted(maps.Keys(bundle.RuntimeNotices)) {
		path := bundle.RuntimeNoticePath(f.Home, name)
		label, download := name+" of ONNX Runtime's wheel", source.opener("onnxruntime/"+name)
		if err := f.ensure(ctx, label, path, bundle.RuntimeNotices[name], download); err != nil {
			return err
		}
	}
	return nil
}
