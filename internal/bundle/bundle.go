package bundle

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"match2/reranker"
)

// Bundle is a model on disk, or one that is built into the program.
type Bundle struct {
	Manifest
	Name string
	// ID changes with the precision and the manifest, and so with every file that it pins.
	ID [sha256.Size]byte

	home       Home
	declared   []Encoder
	manifestID [sha256.Size]byte
	files      fs.FS
	folder     string // empty for a built-in bundle
}

func (h Home) open(name, folder string, files fs.FS) (*Bundle, error) {
	text, err := fs.ReadFile(files, manifestFile)
	if err != nil {
		return nil, fmt.Errorf("model %q: %s is not a bundle: %w", name, folder, err)
	}
	manifest, err := parseManifest(text)
	if err != nil {
		return nil, fmt.Errorf("model %q: cannot use %s: %w", name, filepath.Join(folder, manifestFile), err)
	}
	b := &Bundle{Manifest: manifest, Name: name, home: h, files: files, folder: folder}
	b.declared, b.manifestID = manifest.Encoders, sha256.Sum256(text)
	return b.In(""), nil
}

// Read returns one of the bundle's own files, checked against the manifest.
func (b *Bundle) Read(name string) ([]byte, error) { return Encoder{bundle: b}.Read(name) }

// Fetched reports whether the bundle's files from the hub exist. It does not check their content.
func (b *Bundle) Fetched() bool {
	for _, e := range b.Encoders {
		for name := range e.Pretrained.Files {
			if _, err := os.Stat(filepath.Join(b.home.PretrainedFolder(e.Pretrained), name)); err != nil {
				return false
			}
		}
	}
	return true
}

// CheckRequested refuses a model that is fetched only on request, until it is.
func (b *Bundle) CheckRequested() error {
	if !b.OnRequest || b.Fetched() {
		return nil
	}
	return fmt.Errorf("%w %q: it is fetched only on request; run `match2 fetch %[2]s` with the same MATCH2_HOME",
		reranker.ErrUnknownModel, b.Name)
}

func (b *Bundle) copy(destination io.Writer, from Pretrained, name string) (folder string, err error) {
	pin, own := b.Files[name]
	folder, files, fix := b.folder, b.files, "copy or export the bundle again"
	if !own {
		folder = b.home.PretrainedFolder(from)
		pin, files = from.Files[name], os.DirFS(folder)
		fix = fmt.Sprintf("run `match2 fetch %s` with the same MATCH2_HOME", b.Name)
	}
	file, err := files.Open(name)
	if err == nil {
		defer file.Close()
		err = pin.Copy(destination, file)
	}
	switch path := filepath.Join(folder, name); {
	case err == nil:
		return folder, nil
	case errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("model %q: %s is missing; %s", b.Name, path, fix)
	case errors.Is(err, ErrCorrupt):
		return "", fmt.Errorf("model %q: %s is %w; %s", b.Name, path, err, fix)
	default:
		return "", fmt.Errorf("model %q: cannot read %s: %w", b.Name, path, err)
	}
}
