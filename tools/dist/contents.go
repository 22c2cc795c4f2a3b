// Package dist gathers the built programs, the runtime library and their licences into one folder that runs
// from anywhere, and packs or installs it. It runs in the repository's root.
package dist

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"match2/internal/bundle"
)

const noticesPage = "THIRD_PARTY_NOTICES.md"

var (
	programs = []string{"match2", "weaviate"}
	scripts  = []string{"examples/helpdesk/run", "examples/helpdesk/servers"}
)

// Contents maps each path in the folder to the file that it is copied from.
type Contents map[string]string

// gather lists the programs in bin, their licences, the manual and the examples, with the runtime's files added.
func gather(ctx context.Context, runtime Contents) (Contents, error) {
	contents := Contents{"LICENSE": "LICENSE", noticesPage: noticesPage, "README.md": "README.md"}
	maps.Copy(contents, runtime)
	for _, name := range programs {
		contents[name] = filepath.Join("bin", name)
		if err := checkCgo(contents[name]); err != nil {
			return nil, err
		}
		if err := contents.addLicences(ctx, contents[name]); err != nil {
			return nil, err
		}
	}
	return contents, errors.Join(contents.addFolder("docs"), contents.addFolder("examples"))
}

func (c Contents) addFolder(folder string) error {
	return fs.WalkDir(os.DirFS("."), folder, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && filepath.Ext(path) != ".pyc" {
			c[path] = path
		}
		return err
	})
}

// runtimeIn lists the library that was fetched into home, and those of its notices that were.
func runtimeIn(home bundle.Home) (Contents, error) {
	library, err := bundle.LocateRuntime(home, "", false)
	if err != nil {
		return nil, err
	}
	contents := Contents{filepath.Base(library): library}
	for name, pin := range bundle.RuntimeNotices {
		if path := bundle.RuntimeNoticePath(home, name); pin.Verify(path) == nil {
			contents["licenses/onnxruntime@"+bundle.RuntimeVersion+"/"+name] = path
		}
	}
	return contents, nil
}

// addCUDA adds the GPU build that was fetched into home. The notices of the CPU's cover it.
func (c Contents) addCUDA(home bundle.Home) error {
	build, err := bundle.RuntimeForThisPlatform(true)
	for name := range build.Files {
		c[build.ShippedIn+"/"+name] = build.Path(home, name)
	}
	return err
}

// modeOf does not follow the source, as the module cache is read-only and a checkout may be private.
func modeOf(name string) fs.FileMode {
	if slices.Contains(programs, name) || slices.Contains(scripts, name) {
		return 0o755
	}
	return 0o644
}

func copyFrom(ctx context.Context, out io.Writer, source string) error {
	file, err := os.Open(source)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(out, file)
	return errors.Join(err, ctx.Err())
}
