package fetch

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"match2/internal/runtimelib"
)

// Runtime installs the ONNX Runtime library out of Microsoft's wheel.
func (f Fetcher) Runtime(ctx context.Context, cuda bool) error {
	build, err := runtimelib.ForThisPlatform(cuda)
	if err != nil {
		return err
	}
	var folder string
	var wheel *zip.ReadCloser
	defer func() {
		if wheel != nil {
			wheel.Close()
		}
		os.RemoveAll(folder)
	}()
	for _, name := range slices.Sorted(maps.Keys(build.Files)) {
		download := func(ctx context.Context) (_ io.ReadCloser, err error) {
			if wheel == nil {
				if folder, err = os.MkdirTemp("", "match2-wheel-"); err != nil {
					return nil, err
				}
				if wheel, err = downloadWheel(ctx, build, folder); err != nil {
					return nil, err
				}
			}
			return wheel.Open("onnxruntime/capi/" + name)
		}
		if err := f.ensure(ctx, name, build.Path(f.Home, name), build.Files[name], download); err != nil {
			return err
		}
	}
	return nil
}

// downloadWheel leaves the download to pip, which knows the user's index, proxy and certificates.
func downloadWheel(ctx context.Context, build runtimelib.Build, folder string) (*zip.ReadCloser, error) {
	// The Python version only picks the wheel that the checksums were taken from.
	pip := exec.CommandContext(ctx, "python3", "-m", "pip", "download", "--quiet", "--no-deps", "--only-binary=:all:",
		"--python-version=3.12", "--platform="+build.Platform, "--dest="+folder, build.Package+"=="+runtimelib.Version)
	if output, err := pip.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("it takes python3 with pip, and `python3 -m pip download` failed: %w: %s", err, bytes.TrimSpace(output))
	}
	wheels, _ := fs.Glob(os.DirFS(folder), "*.whl") // fails only on a bad pattern
	if len(wheels) != 1 {
		return nil, errors.New("pip left no wheel")
	}
	return zip.OpenReader(filepath.Join(folder, wheels[0]))
}
