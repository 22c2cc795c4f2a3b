package bundle

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"match2/models"
	"match2/reranker"
)

// Home is the folder that MATCH2_HOME names.
type Home string

func (h Home) modelsFolder() string { return filepath.Join(string(h), "models") }

// PretrainedFolder is where a model's files from the hub belong.
func (h Home) PretrainedFolder(p Pretrained) string {
	return filepath.Join(string(h), "pretrained", strings.ReplaceAll(p.Repository, "/", "--"), p.Revision)
}

// FolderFor returns where a model of that name is installed.
func (h Home) FolderFor(name string) (string, error) {
	if !plainName.MatchString(name) {
		return "", fmt.Errorf("%q cannot name a model; use letters, digits, dots, hyphens and underscores", name)
	}
	return filepath.Join(h.modelsFolder(), name), nil
}

// Names returns the built-in models and those installed under models/, sorted.
func (h Home) Names() []string {
	names := slices.Concat(namesIn(models.FS), namesIn(os.DirFS(h.modelsFolder())))
	slices.Sort(names)
	return slices.Compact(names)
}

// Wanted is Names without the models that are fetched only on request, and have not been.
func (h Home) Wanted() []string {
	return slices.DeleteFunc(h.Names(), func(name string) bool {
		b, err := h.Open(name)
		return err == nil && b.CheckRequested() != nil
	})
}

func namesIn(folder fs.FS) (names []string) {
	manifests, _ := fs.Glob(folder, "*/"+manifestFile) // fails only on a bad pattern
	for _, manifest := range manifests {
		if name := path.Dir(manifest); plainName.MatchString(name) {
			names = append(names, name)
		}
	}
	return names
}

// Open reads a model's manifest. An installed bundle overrides a built-in one of the same name.
func (h Home) Open(name string) (*Bundle, error) {
	if slices.Contains(namesIn(os.DirFS(h.modelsFolder())), name) {
		return h.OpenFolder(name, filepath.Join(h.modelsFolder(), name))
	}
	return h.openBuiltIn(name)
}

// FetchHint is the advice for a model that a scorer does not list. It is empty unless that is fetched on request.
func FetchHint(name string) string {
	if b, err := Home("").openBuiltIn(name); err != nil || !b.OnRequest {
		return ""
	}
	return fmt.Sprintf("; to add it, run `match2 fetch %s` wherever scoring runs, with the same MATCH2_HOME", name)
}

func (h Home) openBuiltIn(name string) (*Bundle, error) {
	if !slices.Contains(namesIn(models.FS), name) {
		return nil, fmt.Errorf("%w %q; the models are %s",
			reranker.ErrUnknownModel, name, strings.Join(h.Names(), ", "))
	}
	files, _ := fs.Sub(models.FS, name) // fails only on a name that is not plain
	return h.open(name, "", files)
}

// OpenFolder reads the manifest of a bundle in any folder.
func (h Home) OpenFolder(name, folder string) (*Bundle, error) {
	folder, err := filepath.Abs(folder)
	if err != nil {
		return nil, err
	}
	return h.open(name, folder, os.DirFS(folder))
}
