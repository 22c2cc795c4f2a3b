// Package fetch installs the files that are too large for the repository: encoder weights and ONNX Runtime.
package fetch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"match2/internal/bundle"
	"match2/internal/retry"
)

// Fetcher installs pinned files under a home folder.
type Fetcher struct {
	Home bundle.Home
	// From is a folder to copy the files from. When it is set, nothing is downloaded.
	From string
	// Repair also replaces files that are there but corrupt, at the cost of reading them all.
	Repair   bool
	Progress io.Writer
}

const byHand = "get the file elsewhere and name its folder with `match2 fetch --from FOLDER` or MATCH2_FETCH_FROM"

var errCannotWrite = errors.New("cannot write")

// opener gives the content of the file that has this name and pin.
type opener func(ctx context.Context, name string, pin bundle.File) (io.ReadCloser, error)

// ensure installs the files that a folder lacks. origin says where they come from, for messages.
func (f Fetcher) ensure(ctx context.Context, origin, folder string, files map[string]bundle.File, open opener) error {
	advice := "; try again, or " + byHand
	if f.From != "" {
		advice = ""
		open = func(_ context.Context, _ string, pin bundle.File) (io.ReadCloser, error) { return findIn(f.From, pin) }
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		path, pin := filepath.Join(folder, name), files[name]
		if _, err := os.Stat(path); err == nil && (!f.Repair || pin.Verify(path) == nil) {
			continue
		}
		fmt.Fprintf(f.Progress, "Fetching %s of %s (%s)\n", name, origin, humanize.Bytes(uint64(pin.Size)))
		_, err := retry.Do(ctx, func(note string) { fmt.Fprintln(f.Progress, note) }, func() (done struct{}, _ error) {
			source, err := open(ctx, name, pin)
			if err != nil {
				return done, err
			}
			defer source.Close()
			return done, f.install(path, pin, source)
		})
		if errors.Is(err, errCannotWrite) {
			advice = "; set MATCH2_HOME to a folder that you may write to, with room"
		}
		if err != nil {
			return fmt.Errorf("fetch %s of %s: %w%s", name, origin, err, advice)
		}
	}
	return nil
}

// install leaves path either as it was or with the whole, checked content.
func (f Fetcher) install(path string, pin bundle.File, source io.Reader) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return fmt.Errorf("%w: %w", errCannotWrite, err)
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".partial-*")
	if err != nil {
		return fmt.Errorf("%w: %w", errCannotWrite, err)
	}
	defer os.Remove(file.Name())
	// Anywhere but on a terminal, redrawing a bar would only fill a log.
	out, isFile := f.Progress.(*os.File)
	bar := progressbar.NewOptions64(pin.Size, progressbar.OptionSetWriter(f.Progress),
		progressbar.OptionSetVisibility(isFile && term.IsTerminal(int(out.Fd()))), progressbar.OptionShowBytes(true),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
	defer bar.Close()
	err = pin.Copy(io.MultiWriter(file, bar), source)
	if err = errors.Join(err, file.Chmod(0o644), file.Sync(), file.Close()); errors.Is(err, syscall.ENOSPC) {
		return fmt.Errorf("%w: %w", errCannotWrite, err)
	} else if err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// Needed installs what the named models lack, and the runtime library if asked.
// No names stand for all models, but those that wait for a request.
func (f Fetcher) Needed(ctx context.Context, runtime bool, names []string) error {
	if runtime {
		if err := f.Runtime(ctx, false); err != nil {
			return err
		}
	}
	if len(names) == 0 {
		names = f.Home.Wanted()
	}
	for _, name := range names {
		b, err := f.Home.Open(name)
		if err != nil {
			return err
		}
		if err := f.Pretrained(ctx, b); err != nil {
			return err
		}
	}
	return nil
}
