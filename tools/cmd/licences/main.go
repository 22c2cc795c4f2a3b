// Command licences copies the licence of every Go module that some programs link into FOLDER/licenses.
//
//	licences -o FOLDER PROGRAM...
package main

import (
	"context"
	"debug/buildinfo"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"strings"

	"golang.org/x/mod/module"
)

const ownModule = "match2"

var licenceName = regexp.MustCompile(`(?i)^((un)?licen[cs]e|copying|copyright|notice|patents)([-_.].*)?$`)

func main() {
	output := flag.String("o", ".", "folder to write into")
	flag.Parse()
	log.SetFlags(0)
	cache, err := exec.CommandContext(context.Background(), "go", "env", "GOMODCACHE").Output()
	if err != nil {
		log.Fatalln("match2: go env:", err)
	}
	for _, program := range flag.Args() {
		if err := collect(program, strings.TrimSpace(string(cache)), filepath.Join(*output, "licenses")); err != nil {
			log.Fatalln("match2:", err)
		}
	}
}

// collect takes the modules from the program itself, so that the list is exactly what was linked.
func collect(program, cache, destination string) error {
	info, err := buildinfo.ReadFile(program)
	if err != nil {
		return fmt.Errorf("%w; run `make build`", err)
	}
	for _, linked := range append(info.Deps, &info.Main) {
		if linked.Path == ownModule {
			continue
		}
		// Weaviate is replaced by our edited copy, which has the original's licence.
		if linked.Replace != nil && module.Check(linked.Replace.Path, linked.Replace.Version) == nil {
			linked = linked.Replace
		}
		folder, err := folderOf(cache, linked)
		if err == nil {
			err = copyLicences(folder, filepath.Join(destination, linked.Path+"@"+linked.Version))
		}
		// Go's own texts are the same, and not every installation of Go keeps them in GOROOT.
		if err == nil && linked.Path == "golang.org/x/text" {
			err = copyLicences(folder, filepath.Join(destination, "go"))
		}
		if err != nil {
			return fmt.Errorf("find the licence of %s, which %s links: %w", linked.Path, program, err)
		}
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

// copyLicences looks in every folder, because code that a module has copied in keeps its own licence.
func copyLicences(folder, destination string) error {
	found := false
	err := fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return fmt.Errorf("%w; run `go mod download`", err)
		case entry.IsDir() && entry.Name() == "testdata":
			return fs.SkipDir
		case entry.IsDir() || path.Ext(name) == ".go" || !licenceName.MatchString(entry.Name()):
			return nil
		}
		found = true
		text, err := os.ReadFile(filepath.Join(folder, name))
		if err != nil {
			return err
		}
		if err := os.MkdirAll(filepath.Join(destination, path.Dir(name)), 0o755); err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(destination, name), text, 0o644)
	})
	if err == nil && !found {
		return fmt.Errorf("%s has no licence file; find out whether it may be distributed", folder)
	}
	return err
}
