package store

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

const (
	// format changes with the layout of the files. It is part of their names.
	format   = 1
	lockName = "lock.match2"
	// maxSiblings bounds the processes that may ask for one folder at once.
	maxSiblings = 64
)

var (
	// ownFile matches the files of every format and version. No other file is ever deleted.
	ownFile   = regexp.MustCompile(`^(index|[0-9a-f]{16}-\d+)\.v\d+-[0-9a-f]{8}\.match2$`)
	errLocked = errors.New("another process has it")
)

// folder is locked for one store. Files are reached through its handle, so never in a folder that took its place.
type folder struct {
	path   string
	root   *os.Root
	lock   *os.File
	suffix string
}

// claimFolder takes the first free one of path, path-2, path-3 and so on.
func claimFolder(path, version string) (*folder, error) {
	f := &folder{path: path, suffix: fmt.Sprintf(".v%d-%08x.match2", format, crc32.ChecksumIEEE([]byte(version)))}
	err := f.claim()
	for number := 2; errors.Is(err, errLocked) && number <= maxSiblings; number++ {
		f.path = fmt.Sprintf("%s-%d", path, number)
		err = f.claim()
	}
	return f, err
}

func (f *folder) claim() (err error) {
	if err := os.MkdirAll(f.path, 0o700); err != nil {
		return err
	}
	if f.root, err = os.OpenRoot(f.path); err != nil {
		return err
	}
	if f.lock, err = f.root.OpenFile(lockName, os.O_RDWR|os.O_CREATE, 0o600); err == nil {
		err = lockFile(f.lock)
	}
	if err != nil {
		f.close()
		return err
	}
	// The values hold token ids, and so in effect the texts. Some volumes have no modes to set.
	_ = os.Chmod(f.path, 0o700)
	return nil
}

// list returns the store's files, sorted and without their suffix. It deletes those of other formats and versions.
func (f *folder) list() (names []string, err error) {
	files, err := fs.ReadDir(f.root.FS(), ".")
	for _, file := range files {
		if !file.Type().IsRegular() || !ownFile.MatchString(file.Name()) {
			continue
		}
		if name, current := strings.CutSuffix(file.Name(), f.suffix); current {
			names = append(names, name)
		} else if err := f.root.Remove(file.Name()); err != nil {
			return nil, err
		}
	}
	return names, err
}

func (f *folder) open(name string, flags int) (*os.File, error) {
	return f.root.OpenFile(name+f.suffix, os.O_RDWR|flags, 0o600)
}

func (f *folder) has(name string) bool {
	_, err := f.root.Lstat(name + f.suffix)
	return !errors.Is(err, fs.ErrNotExist)
}

func (f *folder) remove(name string) error {
	if err := f.root.Remove(name + f.suffix); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// isInPlace says whether the path still leads to the lock that is held.
func (f *folder) isInPlace() bool {
	held, err := f.lock.Stat()
	if err != nil {
		return false
	}
	found, err := os.Stat(filepath.Join(f.path, lockName))
	return err == nil && os.SameFile(held, found)
}

func (f *folder) close() {
	f.lock.Close()
	f.root.Close()
}
