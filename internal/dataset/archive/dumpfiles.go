package archive

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/bodgit/sevenzip"

	"match2/internal/dataset/textfile"
)

const (
	postsName = "Posts.xml"
	linksName = "PostLinks.xml"
)

func (r *reading) folder(postsFolder, linksFolder fs.FS) error {
	posts, err := openDumpFile(postsFolder, postsName)
	if errors.Is(err, fs.ErrNotExist) {
		return errors.New("it has no Posts.xml; give a Stack Exchange dump's folder or .7z, or a table's file")
	}
	if err != nil {
		return err
	}
	defer closeInput(posts)
	return r.dump(posts, linksFolder)
}

const damagedSevenZip = "the 7z archive is damaged or cut short (%w); download it again"

func (r *reading) sevenZip(content io.Reader, location string) error {
	if !strings.EqualFold(filepath.Ext(location), ".7z") {
		// The index of a 7z is at its end, so a stream has to be stored first.
		stored, err := textfile.NewSpill()
		if err != nil {
			return err
		}
		defer stored.Discard()
		size, err := io.Copy(stored, content)
		if err != nil {
			return err
		}
		packed, err := sevenzip.NewReader(stored.All(), size)
		if err != nil {
			return fmt.Errorf(damagedSevenZip, err)
		}
		return r.folder(packed, packed)
	}

	packed, err := sevenzip.OpenReader(location)
	if err != nil {
		return fmt.Errorf(damagedSevenZip, err)
	}
	defer closeInput(packed)
	// Stack Overflow's dump has one archive for each table.
	site, split := strings.CutSuffix(location, "-Posts.7z")
	links, err := sevenzip.OpenReader(site + "-PostLinks.7z")
	if !split || errors.Is(err, fs.ErrNotExist) {
		return r.folder(packed, packed)
	} else if err != nil {
		return fmt.Errorf("%s-PostLinks.7z: "+damagedSevenZip, site, err)
	}
	defer closeInput(links)
	return r.folder(packed, links)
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
