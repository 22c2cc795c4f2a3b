package fetch

import (
	"archive/zip"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"match2/internal/bundle"
)

// findIn knows a file by its content, so any layout will do: a flat folder, a clone, the hub's cache, a wheel.
func findIn(folder string, pin bundle.File) (found io.ReadCloser, _ error) {
	err := fs.WalkDir(os.DirFS(folder), ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil {
			return fmt.Errorf("read %s: %w", folder, err)
		}
		path := filepath.Join(folder, name)
		if filepath.Ext(path) == ".whl" {
			found = findInWheel(path, pin)
		} else if info, statErr := os.Stat(path); statErr == nil && info.Size() == pin.Size && pin.Verify(path) == nil {
			if found, err = os.Open(path); err != nil {
				return err
			}
		}
		if found != nil {
			return fs.SkipAll
		}
		return nil
	})
	if err == nil && found == nil {
		err = fmt.Errorf("no file under %s has %d bytes and SHA-256 %s; copy it there", folder, pin.Size, pin.SHA256)
	}
	return found, err
}

// findInWheel returns nil for a wheel that is damaged or lacks the file, as the next one may have it.
func findInWheel(path string, pin bundle.File) io.ReadCloser {
	wheel, err := zip.OpenReader(path)
	if err != nil {
		return nil
	}
	for _, file := range wheel.File {
		if file.FileInfo().Size() != pin.Size {
			continue
		}
		if content, err := file.Open(); err != nil || pin.Copy(io.Discard, content) != nil {
			continue
		}
		if content, err := file.Open(); err == nil {
			return struct {
				io.Reader
				io.Closer
			}{content, wheel}
		}
	}
	wheel.Close()
	return nil
}
