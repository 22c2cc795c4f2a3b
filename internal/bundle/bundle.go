package bundle

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Bundle is a model as it lies on disk, or inside the program.
type Bundle struct {
	Manifest
	Name string
	// Precision is the one that it is served in.
	Precision string
	// ID changes with the precision and the manifest, and so with every file that it pins.
	ID [sha256.Size]byte
	// PretrainedFolder is where the files from the hub belong.
	PretrainedFolder string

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
	repository := strings.ReplaceAll(manifest.Pretrained.Repository, "/", "--")
	b := &Bundle{
		Manifest:         manifest,
		Name:             name,
		manifestID:       sha256.Sum256(text),
		PretrainedFolder: filepath.Join(string(h), "pretrained", repository, manifest.Pretrained.Revision),
		files:            files,
		folder:           folder,
	}
	return b.In(""), nil
}

// Read returns a file of the bundle or of its pretrained model, checked against the manifest.
func (b *Bundle) Read(name string) ([]byte, error) {
	var content bytes.Buffer
	_, err := b.copy(&content, name)
	return content.Bytes(), err
}

// WeightsFolder checks the encoder's weights, and returns the folder that the graphs point into.
// It follows a link, because ONNX Runtime refuses one that leaves the folder.
func (b *Bundle) WeightsFolder() (string, error) {
	folder, err := b.copy(io.Discard, Weights)
	if err != nil {
		return "", err
	}
	link := filepath.Join(folder, Weights)
	file, err := filepath.EvalSymlinks(link)
	if err == nil && filepath.Base(file) != Weights {
		err = fmt.Errorf("model %q: %s links to a file of another name; put a copy in its place", b.Name, link)
	}
	return filepath.Dir(file), err
}

func (b *Bundle) copy(destination io.Writer, name string) (folder string, err error) {
	pin, own := b.Files[name]
	folder, files, fix := b.folder, b.files, "copy or export the bundle again"
	if !own {
		pin, folder, files = b.Pretrained.Files[name], b.PretrainedFolder, os.DirFS(b.PretrainedFolder)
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
