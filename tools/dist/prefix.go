package dist

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Prefix is a folder such as /usr/local. The contents go into its lib/match2, and its bin gets links to the programs.
type Prefix string

const folderInPrefix = "lib/match2"

// Folder holds all that is installed, but for the links.
func (p Prefix) Folder() string { return filepath.Join(string(p), folderInPrefix) }

// Bin holds the links.
func (p Prefix) Bin() string { return filepath.Join(string(p), "bin") }

// Check refuses a prefix that cannot be written to, or where something of another's would be replaced. It leaves nothing there.
func (p Prefix) Check() error {
	for _, folder := range []string{p.Bin(), filepath.Dir(p.Folder())} {
		if err := checkWritable(folder); err != nil {
			return fmt.Errorf("cannot write to %s: %w; choose another PREFIX", folder, err)
		}
	}
	for _, path := range p.paths() {
		if _, err := os.Lstat(path); err == nil && !p.owns(path) {
			return fmt.Errorf("%s is there already, and not from make install; move it away, or choose another PREFIX", path)
		}
	}
	return nil
}

// paths has the links first, so that removing in this order never leaves one dangling.
func (p Prefix) paths() (paths []string) {
	for _, name := range programs {
		paths = append(paths, filepath.Join(p.Bin(), name))
	}
	return append(paths, p.Folder())
}

func (p Prefix) owns(path string) bool {
	if path == p.Folder() {
		_, noNotices := os.Stat(filepath.Join(path, noticesPage))
		_, noSource := os.Stat(filepath.Join(path, "go.mod")) // A checkout has the notices too.
		return noNotices == nil && noSource != nil
	}
	target, err := os.Readlink(path)
	return err == nil && strings.HasSuffix(target, folderInPrefix+"/"+filepath.Base(path))
}

func checkWritable(folder string) error {
	probe, err := os.MkdirTemp(folder, ".match2-")
	if errors.Is(err, fs.ErrNotExist) && folder != filepath.Dir(folder) {
		return checkWritable(filepath.Dir(folder))
	}
	if err != nil {
		return errors.Unwrap(err) // The probe's name would only confuse.
	}
	return os.Remove(probe)
}

// Install replaces an earlier installation only once the new one is whole. Programs that run from it go on running.
func (p Prefix) Install(ctx context.Context, contents Contents) error {
	if err := p.Check(); err != nil {
		return err
	}
	if err := errors.Join(os.MkdirAll(p.Bin(), 0o755), os.MkdirAll(filepath.Dir(p.Folder()), 0o755)); err != nil {
		return err
	}
	work, err := os.MkdirTemp(filepath.Dir(p.Folder()), ".match2-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	fresh, earlier := filepath.Join(work, "new"), filepath.Join(work, "old")
	if err := contents.copyTo(ctx, fresh); err != nil {
		return err
	}
	if err := os.Rename(p.Folder(), earlier); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.Rename(fresh, p.Folder()); err != nil {
		_ = os.Rename(earlier, p.Folder()) // There may be none.
		return err
	}
	if err := p.link(); err != nil {
		_, removeErr := p.Uninstall()
		return errors.Join(err, removeErr)
	}
	return nil
}

func (c Contents) copyTo(ctx context.Context, folder string) error {
	for name, source := range c {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		file, err := os.Create(path)
		if err != nil {
			return err
		}
		if err := errors.Join(copyFrom(ctx, file, source), file.Chmod(modeOf(name)), file.Close()); err != nil {
			return err
		}
	}
	return nil
}

// link makes relative links, so that a prefix staged under DESTDIR can be moved. bin may itself be a link.
func (p Prefix) link() error {
	bin, err := filepath.EvalSymlinks(p.Bin())
	if err != nil {
		return err
	}
	prefix, err := filepath.EvalSymlinks(string(p))
	if err != nil {
		return err
	}
	for _, name := range programs {
		target, err := filepath.Rel(bin, filepath.Join(prefix, folderInPrefix, name))
		if err != nil {
			return err
		}
		if err := errors.Join(os.RemoveAll(filepath.Join(bin, name)), os.Symlink(target, filepath.Join(bin, name))); err != nil {
			return err
		}
	}
	return nil
}

// Uninstall removes what Install put there, and nothing else.
func (p Prefix) Uninstall() (removed []string, err error) {
	for _, path := range p.paths() {
		if !p.owns(path) {
			continue
		}
		if err := os.RemoveAll(path); err != nil {
			return removed, err
		}
		removed = append(removed, path)
	}
	return removed, nil
}
