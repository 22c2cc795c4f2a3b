package dist

import (
	"context"
	"debug/buildinfo"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"

	"golang.org/x/mod/module"
)

const ownModule = "match2"

var licenceName = regexp.MustCompile(`(?i)^((un)?licen[cs]e|copying|copyright|notice|patents)([-_.].*)?$`)

// addLicences takes the modules from the program itself, so that the list is exactly what was linked.
func (c Contents) addLicences(ctx context.Context, program string) error {
	info, err := buildinfo.ReadFile(program)
	if err != nil {
		return fmt.Errorf("%w; run `make build`", err)
	}
	cache, err := exec.CommandContext(ctx, "go", "env", "GOMODCACHE").Output()
	if err != nil {
		return fmt.Errorf("go env: %w", err)
	}
	for _, linked := range append(info.Deps, &info.Main) {
		if linked.Path == ownModule {
			continue
		}
		// Weaviate is replaced by our edited copy, which has the original's licence.
		if linked.Replace != nil && module.Check(linked.Replace.Path, linked.Replace.Version) == nil {
			linked = linked.Replace
		}
		folder, err := folderOf(strings.TrimSpace(string(cache)), linked)
		if err == nil {
			err = c.addLicencesUnder(folder, "licenses/"+linked.Path+"@"+linked.Version)
		}
		if err != nil {
			return fmt.Errorf("find the licence of %s, which %s links: %w", linked.Path, program, err)
		}
		// Go's own texts are the same, and not every installation of Go keeps them in GOROOT.
		if linked.Path == "golang.org/x/text" {
			c["licenses/go/LICENSE"], c["licenses/go/PATENTS"] = filepath.Join(folder, "LICENSE"), filepath.Join(folder, "PATENTS")
		}
	}
	return nil
}

func checkCgo(program string) error {
	info, err := buildinfo.ReadFile(program)
	if err != nil {
		return fmt.Errorf("%w; run `make build`", err)
	}
	if !slices.Contains(info.Settings, debug.BuildSetting{Key: "CGO_ENABLED", Value: "1"}) {
		return fmt.Errorf("%s was built without cgo, and cannot score; unset CGO_ENABLED and run `make build`", program)
	}
	return nil
}

func folderOf(cache string, linked *debug.Module) (string, error) {
	escapedPath, err := module.EscapePath(linked.Path)
	if err != nil {
		return "", err
	}
	escapedVersion, err := module.EscapeVersion(linked.Version)
	return filepath.Join(cache, escapedPath+"@"+escapedVersion), err
}

// addLicencesUnder looks in every folder, because code that a module has copied in keeps its own licence.
func (c Contents) addLicencesUnder(folder, destination string) error {
	found := false
	err := fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return fmt.Errorf("%w; run `go mod download`", err)
		case entry.IsDir() && entry.Name() == "testdata":
			return fs.SkipDir
		case !entry.IsDir() && path.Ext(name) != ".go" && licenceName.MatchString(entry.Name()):
			c[destination+"/"+name], found = filepath.Join(folder, name), true
		}
		return nil
	})
	if err == nil && !found {
		return fmt.Errorf("%s has no licence file; find out whether it may be distributed", folder)
	}
	return err
}
