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

const (
	// VectorsModel is the built-in bundle, never retrained, that holds the graph for sentence vectors.
	VectorsModel = "match2-v1"
	vectorTokens = 254 // with the special tokens, the length that the encoder was published for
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

func namesIn(folder fs.FS) (names []string) {
	manifests, _ := fs.Glob(folder, "*/"+manifestFile) // fails only on a bad pattern
	for _, manifest := range manifests {
		if name := path.Dir(manifest); plainName.MatchString(name) {
			names = append(names, name)
		}
	}
	return names
}

// Open reads a model's manifest. An installed bundle takes the place of a built-in one of its name.
func (h Home) Open(name string) (*Bundle, error) {
	if slices.Contains(namesIn(os.DirFS(h.modelsFolder())), name) {
		return h.OpenFolder(name, filepath.Join(h.modelsFolder(), name))
	}
	return h.openBuiltIn(name)
}

// Vectors returns the encoder of sentence vectors: all-MiniLM-L6-v2 in float32. Collections hold its vectors,
// so neither the default model, nor an installed bundle, nor MATCH2_PRECISION may change it.
func (h Home) Vectors() (Encoder, error) {
	b, err := h.openBuiltIn(VectorsModel)
	if err != nil {
		return Encoder{}, err
	}
	e := b.In(Float32).Encoders[0]
	pooled := e.Questions.Features[len(e.Questions.Features)-1]
	e.Questions, e.Answers = Reading{Tokens: vectorTokens, Features: []Feature{pooled}}, Reading{}
	return e, nil
}

func (h Home) openBuiltIn(name string) (*Bundle, error) {
	if !slices.Contains(namesIn(models.FS), name) {
		return nil, fmt.Errorf("%w %q; the models are %s", reranker.ErrUnknownModel, name, strings.Join(h.Names(), ", "))
	}
	files, err := fs.Sub(models.FS, name)
	if err != nil {
		return nil, err
	}
	return h.open(name, "", files)
}

// OpenFolder reads the manifest of a bundle that lies anywhere.
func (h Home) OpenFolder(name, folder string) (*Bundle, error) {
	folder, err := filepath.Abs(folder)
	if err != nil {
		return nil, err
	}
	return h.open(name, folder, os.DirFS(folder))
}
