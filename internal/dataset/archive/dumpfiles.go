package archive

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/bodgit/sevenzip"
)

const (
	postsName = "Posts.xml"
	linksName = "PostLinks.xml"
)

func (r *reading) folder(folder fs.FS) error {
	posts, err := openDumpFile(folder, postsName)
	if errors.Is(err, fs.ErrNotExist) {
		return errors.New("it has no Posts.xml; give a Stack Exchange dump's folder or .7z, or a table's file")
	}
	if err != nil {
		return err
	}
	defer closeInput(posts)
	return r.dump(posts, folder)
}

// postsFile reads Posts.xml, and the PostLinks.xml beside it.
func (r *reading) postsFile(posts io.Reader, location string) error {
	if location == "" || !isDumpFile(filepath.Base(location), postsName) {
		return r.dump(posts, nil)
	}
	return r.dump(posts, os.DirFS(filepath.Dir(location)))
}

func (r *reading) sevenZip(content io.Reader, location string) error {
	if !strings.EqualFold(filepath.Ext(location), ".7z") {
		// The index of a 7z is at its end, so a stream has to be stored first.
		stored, err := newSpill()
		if err != nil {
			return err
		}
		defer stored.discard()
		size, err := io.Copy(stored.file, content)
		if err != nil {
			return err
		}
		packed, err := sevenzip.NewReader(stored.file, size)
		if err != nil {
			return damagedSevenZip(err)
		}
		return r.folder(packed)
	}

	packed, err := sevenzip.OpenReader(location)
	if err != nil {
		return damagedSevenZip(err)
	}
	defer closeInput(packed)
	// Stack Overflow's dump has one archive for each table.
	site, split := strings.CutSuffix(location, "-Posts.7z")
	if _, err := os.Stat(site + "-PostLinks.7z"); !split || err != nil {
		return r.folder(packed)
	}
	links, err := sevenzip.OpenReader(site + "-PostLinks.7z")
	if err != nil {
		return fmt.Errorf("%s-PostLinks.7z: %w", site, damagedSevenZip(err))
	}
	defer closeInput(links)
	posts, err := openDumpFile(packed, postsName)
	if err != nil {
		return err
	}
	defer closeInput(posts)
	return r.dump(posts, links)
}

func damagedSevenZip(err error) error {
	return fmt.Errorf("the 7z archive is damaged or cut short (%w); download it again", err)
}

// openDumpFile looks in the folder, and in its subfolder if it holds nothing else.
func openDumpFile(folder fs.FS, name string) (fs.File, error) {
	for dir := "."; ; {
		entries, err := fs.ReadDir(folder, dir)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if isDumpFile(entry.Name(), name) {
				return folder.Open(path.Join(dir, entry.Name()))
			}
		}
		if len(entries) != 1 || !entries[0].IsDir() {
			return nil, fmt.Errorf("%s: %w", name, fs.ErrNotExist)
		}
		dir = path.Join(dir, entries[0].Name())
	}
}

func isDumpFile(actual, name string) bool {
	return strings.EqualFold(actual, name) || strings.EqualFold(actual, name+".gz")
}
