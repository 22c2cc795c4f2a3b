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

	"match2/internal/bundle"
)

// wheel is one of Microsoft's, downloaded when the first file is read from it.
type wheel struct {
	build  bundle.Runtime
	folder string
	files  *zip.ReadCloser
}

func (w *wheel) opener(name string) opener {
	return func(ctx context.Context) (io.ReadCloser, error) {
		if w.files == nil {
			if err := w.download(ctx); err != nil {
				return nil, err
			}
		}
		return w.files.Open(name)
	}
}

// download leaves the work to pip, which knows the user's index, proxy and certificates.
func (w *wheel) download(ctx context.Context) (err error) {
	if err := checkPip(ctx); err != nil {
		return err
	}
	if w.folder, err = os.MkdirTemp("", "match2-wheel-"); err != nil {
		return err
	}
	// The Python version only picks the wheel that the checksums were taken from.
	pip := exec.CommandContext(ctx, "python3", "-m", "pip", "download", "--quiet", "--no-deps", "--only-binary=:all:",
		"--python-version=3.12", "--platform="+w.build.Platform, "--dest="+w.folder,
		w.build.Package+"=="+bundle.RuntimeVersion)
	pip.Env = append(os.Environ(), "PIP_REQUIRE_VIRTUALENV=false") // Nothing is installed.
	if output, err := pip.CombinedOutput(); err != nil {
		return fmt.Errorf("`python3 -m pip download` failed: %w: %s", err, bytes.TrimSpace(output))
	}
	wheels, _ := fs.Glob(os.DirFS(w.folder), "*.whl") // fails only on a bad pattern
	if len(wheels) != 1 {
		return errors.New("pip left no wheel")
	}
	w.files, err = zip.OpenReader(filepath.Join(w.folder, wheels[0]))
	return err
}

func (w *wheel) discard() {
	if w.files != nil {
		w.files.Close()
	}
	os.RemoveAll(w.folder)
}

func checkPip(ctx context.Context) error {
	if err := exec.CommandContext(ctx, "python3", "-m", "pip", "--version").Run(); err != nil {
		return fmt.Errorf("pip downloads ONNX Runtime, and `python3 -m pip` does not run (%w); "+
			"install it (on Debian or Ubuntu: apt install python3-pip)", err)
	}
	return nil
}
