package fetch

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"slices"

	"match2/internal/bundle"
)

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
		if err := f.ensure(ctx, name, build.Path(f.Home, name), build.Files[name], source.open); err != nil {
			return err
		}
	}
	if !cuda && (source.folder != "" || f.From != "") {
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
		path, pin := bundle.RuntimeNoticePath(f.Home, name), bundle.RuntimeNotices[name]
		if err := f.ensure(ctx, name+" of ONNX Runtime's wheel", path, pin, source.open); err != nil {
			return err
		}
	}
	return nil
}

// wheel is one of Microsoft's, downloaded when the first file is read from it.
type wheel struct {
	build  bundle.Runtime
	folder string
}

// open leaves the download to pip, which knows the user's index, proxy and certificates.
func (w *wheel) open(ctx context.Context, pin bundle.File) (_ io.ReadCloser, err error) {
	if w.folder != "" {
		return findIn(w.folder, pin)
	}
	if w.folder, err = os.MkdirTemp("", "match2-wheel-"); err != nil {
		return nil, err
	}
	// The Python version only picks the wheel that the checksums were taken from.
	pip := exec.CommandContext(ctx, "python3", "-m", "pip", "download", "--quiet", "--no-deps", "--only-binary=:all:",
		"--python-version=3.12", "--platform="+w.build.Platform, "--dest="+w.folder,
		w.build.Package+"=="+bundle.RuntimeVersion)
	pip.Env = append(os.Environ(), "PIP_REQUIRE_VIRTUALENV=false") // Nothing is installed.
	if output, err := pip.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("`python3 -m pip download` failed (%w: %s); if pip is missing, install it "+
			"(on Debian or Ubuntu: apt install python3-pip)", err, bytes.TrimSpace(output))
	}
	return findIn(w.folder, pin)
}

func (w *wheel) discard() { os.RemoveAll(w.folder) }
