package dist

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"match2/internal/config"
)

// Archive writes a tar.gz and its checksum into folder, and returns the archive's path. A failure leaves no part of it.
func (c Contents) Archive(ctx context.Context, folder, variant string) (string, error) {
	name := fmt.Sprintf("match2-%s-%s-%s%s", config.Release, runtime.GOOS, runtime.GOARCH, variant)
	path := filepath.Join(folder, name+".tar.gz")
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return "", err
	}
	file, err := os.CreateTemp(folder, ".partial-*")
	if err != nil {
		return "", err
	}
	defer os.Remove(file.Name())
	hash := sha256.New()
	if err := errors.Join(c.pack(ctx, io.MultiWriter(file, hash), name), file.Chmod(0o644), file.Close()); err != nil {
		return "", err
	}
	if err := os.Rename(file.Name(), path); err != nil {
		return "", err
	}
	return path, os.WriteFile(path+".sha256", fmt.Appendf(nil, "%x  %s\n", hash.Sum(nil), filepath.Base(path)), 0o644)
}

func (c Contents) pack(ctx context.Context, out io.Writer, top string) error {
	compressed := gzip.NewWriter(out)
	archive := tar.NewWriter(compressed)
	for _, name := range slices.Sorted(maps.Keys(c)) {
		info, err := os.Stat(c[name])
		if err != nil {
			return err
		}
		header := &tar.Header{Name: top + "/" + name, Size: info.Size(), Mode: int64(modeOf(name)), ModTime: info.ModTime().Truncate(time.Second)}
		if err := archive.WriteHeader(header); err != nil {
			return err
		}
		if err := copyFrom(ctx, archive, c[name]); err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), compressed.Close())
}
