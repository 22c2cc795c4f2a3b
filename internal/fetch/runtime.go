package fetch

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"

	"match2/internal/runtimelib"
)

// runtime installs the ONNX Runtime library out of Microsoft's wheel.
func (f Fetcher) runtime(ctx context.Context) error {
	build, err := runtimelib.ForThisPlatform()
	if err != nil {
		return err
	}
	download := func(ctx context.Context) (io.ReadCloser, error) { return fromWheel(ctx, build) }
	return f.ensure(ctx, build.Name, build.Path(f.Home), build.File, download)
}

// fromWheel leaves the download to pip, which knows the user's index, proxy and certificates.
func fromWheel(ctx context.Context, build runtimelib.Build) (io.ReadCloser, error) {
	folder, err := os.MkdirTemp("", "match2-wheel-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	// The Python version only picks the wheel that the checksum was taken from.
	pip := exec.CommandContext(ctx, "python3", "-m", "pip", "download", "--quiet", "--no-deps", "--only-binary=:all:",
		"--python-version=3.12", "--platform="+build.Platform, "--dest="+folder, "onnxruntime=="+runtimelib.Version)
	if output, err := pip.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("it takes python3 with pip, and `python3 -m pip download` failed: %w: %s", err, bytes.TrimSpace(output))
	}
	wheels, _ := fs.Glob(os.DirFS(folder), "*.whl") // fails only on a bad pattern
	if len(wheels) != 1 {
		return nil, errors.New("pip left no wheel")
	}
	wheel, err := zip.OpenReader(filepath.Join(folder, wheels[0]))
	if err != nil {
		return nil, err
	}
	defer wheel.Close()
	library, err := fs.ReadFile(wheel, "onnxruntime/capi/"+build.Name)
	return io.NopCloser(bytes.NewReader(library)), err
}
